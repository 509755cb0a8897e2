FORM uint readField(PARAMS(FieldReader), uint word) { return word >> (uint)p->Shift & (uint)p->Mask; }

FORM uint writeField(PARAMS(FieldWriter), uint field, uint rest) {
	return (field & (uint)p->Mask) << (uint)p->Shift | (rest & (uint)p->Keep) | (uint)p->Fill;
}

FORM uint moveField(PARAMS(MoveFieldParams), uint word, uint rest) {
	int flipped = as_int(readField(&p->From, word) ^ (uint)p->Clamp.Flip);
	return writeField(&p->To, as_uint(clamp(flipped, as_int((uint)p->Clamp.Low), as_int((uint)p->Clamp.High))) - (uint)p->Clamp.Flip, rest);
}

// quotient multiplies by a reciprocal split in two, which rounds as division
// does. OpenCL's own division may be off by 2.5 units in the last place.
FORM float quotient(float code, float reciprocal, float residue) { return fma(code, reciprocal, code * residue); }

FORM uint fieldToFloat(PARAMS(FieldToFloatParams), uint word) {
	float code = (float)as_int((readField(&p->From, word) ^ (uint)p->Sign) - (uint)p->Sign);
	float x = quotient(code, paramFloat(p->Divisor.Reciprocal), paramFloat(p->Divisor.Residue));
	return x < paramFloat(p->Low) ? (uint)p->Low : as_uint(x);
}

FORM uint floatToField(PARAMS(FloatToFieldParams), uint x, uint rest) {
	return writeField(&p->To, roundSmall(clampFloat(as_float(x), paramFloat(p->Low), paramFloat(p->High)) * paramFloat(p->Scale)), rest);
}

// The product has 48 bits, so it is taken in integers.
FORM uint floatToDepthField(PARAMS(FieldWriter), uint x, uint rest) {
	x = as_uint(clampFloat(as_float(x), 0.0f, 1.0f));
	ulong product = (ulong)((x & 0x7fffff) | 0x800000) * 0xffffff;
	return writeField(p, (uint)roundShift(product, min(127 + 23 - (x >> 23), 63u)), rest);
}

FORM uint halfFieldToFloat(PARAMS(HalfFieldParams), uint word) { return halfToFloat(readField(&p->From, word) << (uint)p->ToHalf); }
FORM uint floatToHalfField(PARAMS(FieldWriter), uint x, uint rest) { return writeField(p, floatToHalf(x), rest); }

FORM uint floatToUFloatField(PARAMS(UFloatParams), uint x, uint rest) {
	const uint smallestNormal = (127 - 14) << 23;
	float clamped = clampFloat(as_float(x), 0.0f, 0x1p16f);
	uint exponent = max(as_uint(clamped) & FLOAT_INF, smallestNormal), magic = exponent + (uint)p->DroppedExponent;
	uint code = as_uint(clamped + as_float(magic)) - magic + ((exponent - smallestNormal) >> (uint)p->Dropped);
	return writeField(&p->To, isNaN(x) ? (uint)p->NaN : code, rest);
}

FORM uint sharedExponentToFloat(PARAMS(FieldReader), uint word) {
	return as_uint((float)readField(p, word) * as_float(((word >> 27) + 127 - 24) << 23));
}

FORM uint clampShared(uint x) { return as_uint(clampFloat(as_float(x), 0.0f, 65408.0f)); }

FORM uint sharedMantissa(uint x, uint exponent) {
	return ((uint)(as_float(clampShared(x)) * as_float((127 + 25 - exponent) << 23)) + 1) >> 1;
}

FORM uint floatToSharedExponent(uint r, uint g, uint b) {
	uint largest = max(clampShared(r), max(clampShared(g), clampShared(b)));
	uint exponent = max((largest + (1 << 14)) >> 23, 111u) - 111;
	return exponent << 27 | sharedMantissa(b, exponent) << 18 | sharedMantissa(g, exponent) << 9 | sharedMantissa(r, exponent);
}

FORM uint unorm8ToFloat(uint code) { return as_uint(quotient((float)code, 0x1.010102p-8f, -0x1.fdfdfep-33f)); }
FORM uint unorm16ToFloat(uint code) { return as_uint(quotient((float)code, 0x1.0001p-16f, 0x1.0001p-48f)); }
FORM uint unorm8ToHalf(uint code) { return floatToHalf(unorm8ToFloat(code)); }
FORM uint floatToUnorm8(uint x) { return roundSmall(clampFloat(as_float(x), 0.0f, 1.0f) * 255.0f); }
FORM uint floatToUnorm16(uint x) { return roundSmall(clampFloat(as_float(x), 0.0f, 1.0f) * 65535.0f); }
FORM uint halfToUnorm8(uint h) { return floatToUnorm8(halfToFloat(h)); }
FORM uint unorm16ToUnorm8(uint code) { return (code + 128) / 257; }

#ifdef SRGB_TABLES
FORM uint srgbFieldToFloat(PARAMS(FieldReader), uint word) { return srgbToLinear[readField(p, word)]; }

FORM uint srgbCode(uint x) {
	const uint first = (127 - 13) << 23, last = (127 << 23) - 1;
	x = clamp(as_uint(clampFloat(as_float(x), 0.0f, 1.0f)), first, last) - first;
	return (linearToSRGB[x >> 16] + (x & 0xffff)) >> 16;
}

FORM uint floatToSRGBField(PARAMS(FieldWriter), uint x, uint rest) { return writeField(p, srgbCode(x), rest); }

FORM bool isCurved(PARAMS(SRGBLanesParams), int lane) { return paramFloat(p->Knee[lane / 2] >> lane % 2 * 32) != 256.0f; }

FORM ulong srgbLaneToHalf(PARAMS(SRGBLanesParams), int lane, uint bytes) {
	uint code = bytes >> 8 * lane & 0xff;
	return (ulong)(isCurved(p, lane) ? floatToHalf(srgbToLinear[code]) : unorm8ToHalf(code)) << 16 * lane;
}

FORM uint halfLaneToSRGB(PARAMS(SRGBLanesParams), int lane, ulong halves) {
	uint x = halfToFloat((ushort)(halves >> 16 * lane));
	return (isCurved(p, lane) ? srgbCode(x) : floatToUnorm8(x)) << 8 * lane;
}

FORM ulong srgbToHalves(PARAMS(SRGBLanesParams), uint x) {
	return srgbLaneToHalf(p, 0, x) | srgbLaneToHalf(p, 1, x) | srgbLaneToHalf(p, 2, x) | srgbLaneToHalf(p, 3, x);
}

FORM uint halvesToSRGB(PARAMS(SRGBLanesParams), ulong x) {
	return halfLaneToSRGB(p, 0, x) | halfLaneToSRGB(p, 1, x) | halfLaneToSRGB(p, 2, x) | halfLaneToSRGB(p, 3, x);
}
#endif

FORM float estimateInverseRoot(float x, float share) { return as_float(0x3f7a0000 - (int)((float)(as_int(x) - 0x3f7a0000) * share)); }
FORM float magnitudeOf(uint bits) { return clampFloat(as_float(bits & ~FLOAT_SIGN), 0.0f, 1.0f); }
FORM uint withSignOf(uint bits, float y) { return as_uint(magnitudeOf(bits) < 1.0f ? min(y, 1.0f) : 1.0f) | (bits & FLOAT_SIGN); }

FORM uint curveToLinear(uint bits) {
	const float share = 1.0f / 5;
	float x = magnitudeOf(bits), base = (x + 0.055f) * 0.947867298578f, r = estimateInverseRoot(base, share);
	for (int step = 0; step < 3; step++) r += r * share * (1.0f - base * (r * r * (r * r) * r));
	float fourFifths = base * r;
	return withSignOf(bits, x > 0.04045f ? fourFifths * fourFifths * fourFifths : x * 0.0773993808050f);
}

FORM uint linearToCurve(uint bits) {
	const float share = 1.0f / 12;
	float x = magnitudeOf(bits), base = max(x, 0.0031308f), r = estimateInverseRoot(base, share);
	for (int step = 0; step < 4; step++) {
		float fourth = r * r * (r * r);
		r += r * share * (1.0f - base * (fourth * fourth * fourth));
	}
	float square = r * r;
	return withSignOf(bits, x > 0.0031308f ? base * (square * square * square * r) * 1.055f - 0.055f : x * 12.92f);
}

#define PACKED(param) (uint)(ushort)(p->Pairs[pair].param >> 16 * lane)

FORM uint unpackLane(PARAMS(PairParams), int pair, int lane, uint word) {
	uint top = (word >> 8 * tableByte(p->Bytes[pair], 2 * lane)) * PACKED(Align) & PACKED(Mask);
	return ((top * PACKED(Factor) >> 16) + 64) >> 7;
}

FORM uint packLane(PARAMS(PairParams), int pair, int lane, uint bytes) {
	uint code = bytes >> 8 * tableByte(p->Bytes[pair], 2 * lane) & 0xff;
	return (((code * 257 * PACKED(Factor) >> 16) + 32) >> 6) * PACKED(Align);
}

FORM uint unpackWord(PARAMS(PairParams), uint word) {
	return unpackLane(p, 0, 0, word) | unpackLane(p, 1, 0, word) << 8 |
		unpackLane(p, 0, 1, word) << 16 | unpackLane(p, 1, 1, word) << 24 | (uint)p->Fill;
}

FORM uint packWord(PARAMS(PairParams), uint bytes) {
	return packLane(p, 0, 0, bytes) | packLane(p, 0, 1, bytes) |
		(packLane(p, 1, 0, bytes) | packLane(p, 1, 1, bytes)) << (uint)p->SecondShift | (uint)p->Fill;
}

FORM uint unpackShortField(PARAMS(UnpackShortParams), int i, uint word) {
	uint top = word * (ushort)p->Fields[i].Align & (ushort)p->Fields[i].Mask;
	return ((top * (ushort)p->Fields[i].Factor >> 16) + 64) >> 7 << 8 * i;
}

FORM uint unpackShort(PARAMS(UnpackShortParams), uint word) {
	return unpackShortField(p, 0, word) | unpackShortField(p, 1, word) | unpackShortField(p, 2, word) |
		unpackShortField(p, 3, word) | (ushort)p->Fill[0] | (uint)p->Fill[1] << 16;
}

FORM uint packShortLane(PARAMS(PairParams), int pair, int lane, uint bytes) {
	uint code = bytes >> 8 * tableByte(p->Bytes[pair], 2 * lane) & 0xff;
	return ((code * PACKED(Factor) + (1 << 14)) >> 15) * PACKED(Align);
}

FORM uint packShort(PARAMS(PairParams), uint bytes) {
	return packShortLane(p, 0, 0, bytes) | packShortLane(p, 0, 1, bytes) |
		(packShortLane(p, 1, 0, bytes) | packShortLane(p, 1, 1, bytes)) << (uint)p->SecondShift | (uint)p->Fill;
}

FORM uint packGrayField(PARAMS(PackGrayParams), int i, uint gray) { return (gray * (ushort)p->Largest[i] + 32767) / 65535 << (uint)p->Shift[i]; }
FORM uint packGray16(PARAMS(PackGrayParams), uint x) { return packGrayField(p, 0, x) | packGrayField(p, 1, x) | packGrayField(p, 2, x) | (uint)p->Fill; }
FORM uint packGray8(PARAMS(PackGrayParams), uint x) { return packGray16(p, 257 * x); }

// settleNaN gives a NaN result the sign and payload of the first argument.
FORM uint settleNaN(float result, uint first) {
	return isNaN(as_uint(result)) ? first | FLOAT_INF | FLOAT_QUIET : as_uint(result);
}

FORM uint luma(uint r, uint g, uint b) {
	return r == g && g == b ? g : settleNaN(as_float(r) * 0.299f + as_float(g) * 0.587f + as_float(b) * 0.114f, g);
}

FORM uint multiplyAlpha(uint x, uint alpha) { return settleNaN(as_float(x) * as_float(alpha), x); }
FORM uint divideAlpha(uint x, uint alpha) { return alpha << 1 ? settleNaN(as_float(x) / as_float(alpha), x) : 0; }

// pick returns the byte of word that an entry of a table names.
FORM uint pick(__constant ulong *table, int entry, uint word) { return word >> 8 * tableByte(table, entry) & 0xff; }

FORM uint lumaOfBytes(PARAMS(LumaParams), uint word) {
	return (9798 * pick(p->RedBlue, 0, word) + 19235 * pick(p->Green, 0, word) + 3735 * pick(p->RedBlue, 2, word) + (1 << 14)) >> 15;
}

FORM uint multiplyByte(PARAMS(MultiplyAlphaParams), int table, int entry, uint word) {
	uint product = pick(p->Bytes[table], entry, word | 0xffu << (uint)p->AlphaShift) * (word >> (uint)p->AlphaShift & 0xff) + 128;
	return (product + (product >> 8)) >> 8;
}

FORM uint multiplyAlphaBytes(PARAMS(MultiplyAlphaParams), uint word) {
	return multiplyByte(p, 0, 0, word) | multiplyByte(p, 1, 0, word) << 8 | multiplyByte(p, 0, 2, word) << 16 | multiplyByte(p, 1, 2, word) << 24;
}

// inverseAlpha is 255/alpha, correctly rounded: 25 bits of an integer quotient,
// and one more that says whether anything was left over.
FORM float inverseAlpha(uint alpha) {
	uint up = clz(alpha) - 24, divisor = alpha << up, whole = (255u << 24) / divisor;
	return convert_float_rte(whole << 1 | (whole * divisor != 255u << 24)) * as_float((127 - 25 + up) << 23);
}

FORM uint divideByte(PARAMS(DivideAlphaParams), int table, uint word, float inverse) {
	return min(roundSmall((float)pick(p->Colours[table], 0, word) * inverse), 255u);
}

FORM uint divideAlphaBytes(PARAMS(DivideAlphaParams), uint word) {
	uint alpha = pick(p->Alpha, 0, word);
	if (alpha == 0) return 0;
	float inverse = inverseAlpha(alpha);
	uint made = divideByte(p, 0, word, inverse) | divideByte(p, 1, word, inverse) << 8 | divideByte(p, 2, word, inverse) << 16 | alpha << 24;
	return pick(p->Order, 0, made) | pick(p->Order, 1, made) << 8 | pick(p->Order, 2, made) << 16 | pick(p->Order, 3, made) << 24;
}
