package kernel

import "math"

// The kernels. Members of a family are in order of size, so that they can be
// found by arithmetic.
const (
	copyBytes Kernel = iota
	shuffle4to4
	shuffle1to4
	shuffle2to4
	shuffle3to4
	shuffle4to1
	shuffle4to2
	shuffle4to3
	shuffle3to3
	split2x8
	split2x16
	split2x32
	split3x8
	split3x16
	split3x32
	split4x8
	split4x16
	split4x32
	merge2x8
	merge2x16
	merge2x32
	merge3x8
	merge3x16
	merge3x32
	merge4x8
	merge4x16
	merge4x32
	expandNibbles
	packNibbles

	halfToFloat
	floatToHalf
	floatToBFloat
	halfToBFloat
	bfloatToHalf
	floatToDouble
	doubleToFloat
	exponentToFloat
	limit16
	limit32
	limit64

	float8ToShort
	float8ToFloat
	shortToFloat8
	floatToFloat8

	multiplyGroups
	divideGroups
	scaleFloat8ToFloat
	scaleFloat8ToHalf
	scaleFloat8ToBFloat
	lookUpRuns

	byteToFloat
	shortToFloat
	intToFloat
	truncateToInt
	roundToInt
	clampLong
	longToDouble
	truncateToLong
	roundToLong
	nonZero8
	nonZero16
	nonZero32
	nonZero64

	largestMagnitude
	reject8
	reject16
	reject32
	reject64

	moveField
	fieldToFloat
	floatToField
	floatToDepthField
	halfFieldToFloat
	floatToHalfField
	floatToUFloatField
	sharedExponentToFloat
	floatToSharedExponent
	srgbFieldToFloat
	floatToSRGBField
	curveToLinear
	linearToCurve

	unorm8ToFloat
	unorm16ToFloat
	unorm8ToHalf
	floatToUnorm8
	floatToUnorm16
	halfToUnorm8
	unorm16ToUnorm8
	unpackShort
	unpackWord
	packShort
	packWord

	luma
	multiplyAlpha
	divideAlpha
	lumaOfBytes
	multiplyAlphaBytes
	divideAlphaBytes

	decodeSemiPlanar
	decodeSemiPlanarRows
	decodePlanar
	decodePlanarRows
	decodePacked
	decodeFullChroma
	decodeWords
	encodePacked
	encodeOneRow
	encodeTwoRows
	encodePlanarRows
	clampColours
	mixColours
	meanOfTwo
	meanOfFour

	normalizeThreeBytes
	normalizeFourBytes
	normalizeFloats
	blendByteRows
	blendFloatRows
	blendColumns

	kernelCount
)

// kernels drives dispatch, the tests, fuzzing and benchmarks.
var kernels = [kernelCount]kernelInfo{
	copyBytes:     {"copyBytes", 1, []int{8, 8}, copyBytesGo},
	shuffle4to4:   {"shuffle4to4", 1, []int{32, 32}, shuffleGo(16, 16)},
	shuffle1to4:   {"shuffle1to4", 1, []int{32, 8}, shuffleGo(4, 16)},
	shuffle2to4:   {"shuffle2to4", 1, []int{32, 16}, shuffleGo(8, 16)},
	shuffle3to4:   {"shuffle3to4", 1, []int{32, 24}, shuffleGo(12, 16)},
	shuffle4to1:   {"shuffle4to1", 1, []int{8, 32}, shuffleGo(16, 4)},
	shuffle4to2:   {"shuffle4to2", 1, []int{16, 32}, shuffleGo(16, 8)},
	shuffle4to3:   {"shuffle4to3", 1, []int{24, 32}, shuffleGo(16, 12)},
	shuffle3to3:   {"shuffle3to3", 1, []int{24, 24}, shuffleGo(12, 12)},
	split2x8:      {"split2x8", 2, []int{8, 8, 16}, splitGo[uint8](2)},
	split2x16:     {"split2x16", 2, []int{16, 16, 32}, splitGo[uint16](2)},
	split2x32:     {"split2x32", 2, []int{32, 32, 64}, splitGo[uint32](2)},
	split3x8:      {"split3x8", 3, []int{8, 8, 8, 24}, splitGo[uint8](3)},
	split3x16:     {"split3x16", 3, []int{16, 16, 16, 48}, splitGo[uint16](3)},
	split3x32:     {"split3x32", 3, []int{32, 32, 32, 96}, splitGo[uint32](3)},
	split4x8:      {"split4x8", 4, []int{8, 8, 8, 8, 32}, splitGo[uint8](4)},
	split4x16:     {"split4x16", 4, []int{16, 16, 16, 16, 64}, splitGo[uint16](4)},
	split4x32:     {"split4x32", 4, []int{32, 32, 32, 32, 128}, splitGo[uint32](4)},
	merge2x8:      {"merge2x8", 1, []int{16, 8, 8}, mergeGo[uint8](2)},
	merge2x16:     {"merge2x16", 1, []int{32, 16, 16}, mergeGo[uint16](2)},
	merge2x32:     {"merge2x32", 1, []int{64, 32, 32}, mergeGo[uint32](2)},
	merge3x8:      {"merge3x8", 1, []int{24, 8, 8, 8}, mergeGo[uint8](3)},
	merge3x16:     {"merge3x16", 1, []int{48, 16, 16, 16}, mergeGo[uint16](3)},
	merge3x32:     {"merge3x32", 1, []int{96, 32, 32, 32}, mergeGo[uint32](3)},
	merge4x8:      {"merge4x8", 1, []int{32, 8, 8, 8, 8}, mergeGo[uint8](4)},
	merge4x16:     {"merge4x16", 1, []int{64, 16, 16, 16, 16}, mergeGo[uint16](4)},
	merge4x32:     {"merge4x32", 1, []int{128, 32, 32, 32, 32}, mergeGo[uint32](4)},
	expandNibbles: {"expandNibbles", 1, []int{16, 8}, expandNibblesGo},
	packNibbles:   {"packNibbles", 1, []int{8, 16}, packNibblesGo},

	halfToFloat:     {"halfToFloat", 1, []int{32, 16}, halfToFloatGo},
	floatToHalf:     {"floatToHalf", 1, []int{16, 32}, floatToHalfGo},
	floatToBFloat:   {"floatToBFloat", 1, []int{16, 32}, floatToBFloatGo},
	halfToBFloat:    {"halfToBFloat", 1, []int{16, 16}, halfToBFloatGo},
	bfloatToHalf:    {"bfloatToHalf", 1, []int{16, 16}, bfloatToHalfGo},
	floatToDouble:   {"floatToDouble", 1, []int{64, 32}, floatToDoubleGo},
	doubleToFloat:   {"doubleToFloat", 1, []int{32, 64}, doubleToFloatGo},
	exponentToFloat: {"exponentToFloat", 1, []int{32, 8}, exponentToFloatGo},
	limit16:         {"limit16", 1, []int{16, 16}, limitGo[uint16]},
	limit32:         {"limit32", 1, []int{32, 32}, limitGo[uint32]},
	limit64:         {"limit64", 1, []int{64, 64}, limitGo[uint64]},

	float8ToShort: {"float8ToShort", 1, []int{16, 8}, float8ToShortGo},
	float8ToFloat: {"float8ToFloat", 1, []int{32, 8}, float8ToFloatGo},
	shortToFloat8: {"shortToFloat8", 1, []int{8, 16}, shortToFloat8Go},
	floatToFloat8: {"floatToFloat8", 1, []int{8, 32}, floatToFloat8Go},

	multiplyGroups:      {"multiplyGroups", 1, []int{32, 32, GroupBits}, multiplyGroupsGo},
	divideGroups:        {"divideGroups", 1, []int{32, 32, GroupBits}, divideGroupsGo},
	scaleFloat8ToFloat:  {"scaleFloat8ToFloat", 1, []int{32, 8, GroupBits}, scaleFloat8ToFloatGo},
	scaleFloat8ToHalf:   {"scaleFloat8ToHalf", 1, []int{16, 8, GroupBits}, scaleFloat8ToHalfGo},
	scaleFloat8ToBFloat: {"scaleFloat8ToBFloat", 1, []int{16, 8, GroupBits}, scaleFloat8ToBFloatGo},
	lookUpRuns:          {"lookUpRuns", 1, []int{32, 16, 16, 16}, lookUpRunsGo},

	byteToFloat:    {"byteToFloat", 1, []int{32, 8}, smallIntToFloatGo[uint8]},
	shortToFloat:   {"shortToFloat", 1, []int{32, 16}, smallIntToFloatGo[uint16]},
	intToFloat:     {"intToFloat", 1, []int{32, 32}, intToFloatGo},
	truncateToInt:  {"truncateToInt", 1, []int{32, 32}, floatToIntGo(math.Trunc)},
	roundToInt:     {"roundToInt", 1, []int{32, 32}, floatToIntGo(math.RoundToEven)},
	clampLong:      {"clampLong", 1, []int{64, 64}, clampLongGo},
	longToDouble:   {"longToDouble", 1, []int{64, 64}, longToDoubleGo},
	truncateToLong: {"truncateToLong", 1, []int{64, 64}, doubleToLongGo(func(x float64) float64 { return x })},
	roundToLong:    {"roundToLong", 1, []int{64, 64}, doubleToLongGo(math.RoundToEven)},
	nonZero8:       {"nonZero8", 1, []int{8, 8}, nonZeroGo[uint8]},
	nonZero16:      {"nonZero16", 1, []int{16, 16}, nonZeroGo[uint16]},
	nonZero32:      {"nonZero32", 1, []int{32, 32}, nonZeroGo[uint32]},
	nonZero64:      {"nonZero64", 1, []int{64, 64}, nonZeroGo[uint64]},

	largestMagnitude: {"largestMagnitude", 0, []int{32}, largestMagnitudeGo},
	reject8:          {"reject8", 0, []int{8}, rejectGo[uint8]},
	reject16:         {"reject16", 0, []int{16}, rejectGo[uint16]},
	reject32:         {"reject32", 0, []int{32}, rejectGo[uint32]},
	reject64:         {"reject64", 0, []int{64}, rejectGo[uint64]},

	moveField:             {"moveField", 1, []int{32, 32, 32}, moveFieldGo},
	fieldToFloat:          {"fieldToFloat", 1, []int{32, 32}, fieldToFloatGo},
	floatToField:          {"floatToField", 1, []int{32, 32, 32}, floatToFieldGo},
	floatToDepthField:     {"floatToDepthField", 1, []int{32, 32, 32}, floatToDepthFieldGo},
	halfFieldToFloat:      {"halfFieldToFloat", 1, []int{32, 32}, halfFieldToFloatGo},
	floatToHalfField:      {"floatToHalfField", 1, []int{32, 32, 32}, floatToHalfFieldGo},
	floatToUFloatField:    {"floatToUFloatField", 1, []int{32, 32, 32}, floatToUFloatFieldGo},
	sharedExponentToFloat: {"sharedExponentToFloat", 1, []int{32, 32}, sharedExponentToFloatGo},
	floatToSharedExponent: {"floatToSharedExponent", 1, []int{32, 32, 32, 32}, floatToSharedExponentGo},
	srgbFieldToFloat:      {"srgbFieldToFloat", 1, []int{32, 32}, srgbFieldToFloatGo},
	floatToSRGBField:      {"floatToSRGBField", 1, []int{32, 32, 32}, floatToSRGBFieldGo},
	curveToLinear:         {"curveToLinear", 1, []int{32, 32}, curveToLinearGo},
	linearToCurve:         {"linearToCurve", 1, []int{32, 32}, linearToCurveGo},

	unorm8ToFloat:   {"unorm8ToFloat", 1, []int{32, 8}, unormToFloatGo[uint8]},
	unorm16ToFloat:  {"unorm16ToFloat", 1, []int{32, 16}, unormToFloatGo[uint16]},
	unorm8ToHalf:    {"unorm8ToHalf", 1, []int{16, 8}, unorm8ToHalfGo},
	floatToUnorm8:   {"floatToUnorm8", 1, []int{8, 32}, floatToUnormGo[uint8]},
	floatToUnorm16:  {"floatToUnorm16", 1, []int{16, 32}, floatToUnormGo[uint16]},
	halfToUnorm8:    {"halfToUnorm8", 1, []int{8, 16}, halfToUnorm8Go},
	unorm16ToUnorm8: {"unorm16ToUnorm8", 1, []int{8, 16}, unorm16ToUnorm8Go},
	unpackShort:     {"unpackShort", 1, []int{32, 16}, unpackShortGo},
	unpackWord:      {"unpackWord", 1, []int{32, 32}, unpackWordGo},
	packShort:       {"packShort", 1, []int{16, 32}, packShortGo},
	packWord:        {"packWord", 1, []int{32, 32}, packWordGo},

	luma:          {"luma", 1, []int{32, 32, 32, 32}, lumaGo},
	multiplyAlpha: {"multiplyAlpha", 1, []int{32, 32, 32}, multiplyAlphaGo},
	divideAlpha:   {"divideAlpha", 1, []int{32, 32, 32}, divideAlphaGo},

	lumaOfBytes:        {"lumaOfBytes", 1, []int{8, 32}, lumaOfBytesGo},
	multiplyAlphaBytes: {"multiplyAlphaBytes", 1, []int{32, 32}, multiplyAlphaBytesGo},
	divideAlphaBytes:   {"divideAlphaBytes", 1, []int{32, 32}, divideAlphaBytesGo},

	decodeSemiPlanar:     {"decodeSemiPlanar", 1, []int{32, 8, 8}, decodeSemiPlanarGo(1)},
	decodeSemiPlanarRows: {"decodeSemiPlanarRows", 2, []int{32, 32, 8, 8, 8}, decodeSemiPlanarGo(2)},
	decodePlanar:         {"decodePlanar", 1, []int{32, 8, 4, 4}, decodePlanarGo(1)},
	decodePlanarRows:     {"decodePlanarRows", 2, []int{32, 32, 8, 8, 4, 4}, decodePlanarGo(2)},
	decodePacked:         {"decodePacked", 1, []int{32, 16}, decodePackedGo},
	decodeFullChroma:     {"decodeFullChroma", 1, []int{32, 8, 8, 8}, decodeFullChromaGo},
	decodeWords:          {"decodeWords", 1, []int{32, 16, 16}, decodeWordsGo},
	encodePacked:         {"encodePacked", 1, []int{16, 32}, encodePackedGo},
	encodeOneRow:         {"encodeOneRow", 2, []int{8, 8, 32}, encodeRowsGo(1, 1)},
	encodeTwoRows:        {"encodeTwoRows", 3, []int{8, 8, 8, 32, 32}, encodeRowsGo(2, 1)},
	encodePlanarRows:     {"encodePlanarRows", 4, []int{16, 16, 8, 8, 64, 64}, encodeRowsGo(2, 2)},
	clampColours:         {"clampColours", 3, []int{32, 32, 32, 32, 32, 32}, clampColoursGo},
	mixColours:           {"mixColours", 1, []int{32, 32, 32, 32}, mixColoursGo},
	meanOfTwo:            {"meanOfTwo", 1, []int{8, 8, 8}, meanOfTwoGo},
	meanOfFour:           {"meanOfFour", 1, []int{16, 32, 32}, meanOfFourGo},

	normalizeThreeBytes: {"normalizeThreeBytes", 3, []int{32, 32, 32, 24}, normalizeBytesGo(3)},
	normalizeFourBytes:  {"normalizeFourBytes", 3, []int{32, 32, 32, 32}, normalizeBytesGo(4)},
	normalizeFloats:     {"normalizeFloats", 1, []int{32, 32}, normalizeFloatsGo},
	blendByteRows:       {"blendByteRows", 1, []int{32, 32, 8, 8}, blendByteRowsGo},
	blendFloatRows:      {"blendFloatRows", 1, []int{32, 32, 32, 32}, blendFloatRowsGo},
	blendColumns:        {"blendColumns", 1, []int{32, 32, 16, 8, TableBits}, blendColumnsGo},
}
