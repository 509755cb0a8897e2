package checkpoint_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// The packers here are the plain reference. Each draws codes and terms, stores them a bit
// at a time as the scheme's producer does, and computes each value by itself.

// sample is a model with the one weight "a.weight".
type sample struct {
	tensors arrays
	config  string // the members of config.json
	scheme  checkpoint.Scheme
	shape   shape
	value   func(row, column int64) float32 // the rows of a stack count on
}

func (s sample) folder() files {
	folder := files{"model.safetensors": s.tensors.file()}
	if s.config != "" {
		folder["config.json"] = `{"n":1,` + s.config + "}"
	}
	return folder
}

func (s sample) values() []float32 {
	values, columns := make([]float32, s.shape.Elements()), s.shape[len(s.shape)-1]
	for i := range values {
		values[i] = s.value(int64(i)/columns, int64(i)%columns)
	}
	return values
}

type table[T int | float32] [][]T

func tableOf[T int | float32](rows, columns int64, at func(row, column int64) T) table[T] {
	t := make(table[T], rows)
	for row := range rows {
		t[row] = make([]T, columns)
		for column := range columns {
			t[row][column] = at(row, column)
		}
	}
	return t
}

func (t table[T]) transposed() table[T] {
	return tableOf(int64(len(t[0])), int64(len(t)), func(row, column int64) T { return t[column][row] })
}

func (t table[T]) shape() shape { return shape{int64(len(t)), int64(len(t[0]))} }

// as stores the numbers in a format that holds them, in the table's shape unless one is given.
func (t table[T]) as(f codec.Format, s ...int64) array {
	var values []float64
	for _, value := range slices.Concat(t...) {
		values = append(values, float64(value))
	}
	if s == nil {
		s = t.shape()
	}
	return numbers(f, s, values...)
}

// inWords packs each row into 32-bit words, from the low bits on.
func inWords(codes table[int], bits int) [][]uint32 {
	words := make([][]uint32, len(codes))
	for row := range codes {
		words[row] = make([]uint32, (len(codes[row])*bits+31)/32)
		for column, code := range codes[row] {
			for bit := range bits {
				at := column*bits + bit
				words[row][at/32] |= uint32(code>>bit&1) << (at % 32)
			}
		}
	}
	return words
}

func wordsAs(dtype safetensors.DType, words [][]uint32, transposed bool) array {
	rows, columns := len(words), len(words[0])
	data := make([]byte, 4*rows*columns)
	for row := range rows {
		for column := range columns {
			at := row*columns + column
			if transposed {
				at = column*rows + row
			}
			binary.LittleEndian.PutUint32(data[4*at:], words[row][column])
		}
	}
	if transposed {
		rows, columns = columns, rows
	}
	return array{dtype, shape{int64(rows), int64(columns)}, string(data)}
}

// inPairs packs two codes into each byte of a flat tensor.
func inPairs(codes table[int], highFirst bool) string {
	flat := slices.Concat(codes...)
	data := make([]byte, (len(flat)+1)/2)
	for i, code := range flat {
		if (i%2 == 0) == highFirst {
			code <<= 4
		}
		data[i/2] |= byte(code)
	}
	return string(data)
}

func (a array) reshaped(s ...int64) array { return array{a.dtype, s, a.data} }

func ceil(n, size int64) int64 { return (n + size - 1) / size }

type packer struct {
	*rand.Rand
	// large multiplies the sides, for weights of several pieces.
	large int64
}

func oneOf[T int | int64 | string | codec.Format | shape](p packer, choices ...T) T {
	return choices[p.IntN(len(choices))]
}

func (p packer) upTo(n, unit int64) int64 { return (1 + p.Int64N(n) + n*(p.large-1)) * unit }

func (p packer) often() bool { return p.IntN(2) == 0 }

func (p packer) codes(rows, columns int64, bits int) table[int] {
	return tableOf(rows, columns, func(_, _ int64) int { return p.IntN(1 << bits) })
}

// scales have eight bits of precision, so that f16 and bf16 hold them.
func (p packer) scales(rows, columns int64) table[float32] {
	return tableOf(rows, columns, func(_, _ int64) float32 { return float32(p.IntN(511)-255) / float32(int(1)<<(8+p.IntN(6))) })
}

func (p packer) floats(rows, columns int64) table[float32] {
	return tableOf(rows, columns, func(_, _ int64) float32 { return float32(p.NormFloat64()) })
}

func (p packer) floatFormat() codec.Format { return oneOf(p, codec.F16, codec.BF16, codec.F32) }

// order gives each column's group, in turn or shuffled.
func (p packer) order(columns, size int64, shuffled bool) table[int] {
	order := tableOf(1, columns, func(_, column int64) int { return int(column / size) })
	if groups := order[0]; shuffled {
		p.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	}
	return order
}

// stack returns the leading side of a weight that may be fused experts, and its rows in all.
func (p packer) stack(rows int64) (shape, int64) {
	if p.IntN(3) > 0 {
		return nil, rows
	}
	return shape{3}, 3 * rows
}

var packers = map[string]func(packer) sample{
	"compressed-tensors": packer.compressed, "AWQ": packer.awq, "GPTQ": packer.gptq, "bitsandbytes NF4": packer.nf4,
	"bitsandbytes int8": packer.int8, "MLX affine": packer.mlxAffine, "MLX": packer.mlxFloats, "MXFP4": packer.mxfp4,
	"NVFP4 (ComfyUI)": packer.comfy, "FP8": packer.fp8,
}

func (p packer) compressed() sample {
	bits, size, rows := oneOf(p, 1, 2, 3, 4, 4, 4, 5, 6, 7, 8), oneOf[int64](p, 8, 16, 32, 64, 96, 128), p.upTo(40, 1)
	stack, all := p.stack(rows)
	columns, blockRows, strategy := p.upTo(4, size), int64(1), oneOf(p, "group", "group", "group", "channel", "block")
	switch strategy {
	case "channel":
		columns = p.upTo(200, 1)
		size = columns
	case "block":
		blockRows, columns = 16, columns+3
	}
	hasZeros, hasOrder, isPacked := p.often(), strategy == "group" && p.often(), p.IntN(4) > 0
	gridRows, groups, half := ceil(rows, blockRows), ceil(columns, size), 1<<(bits-1)
	codes, scales, zeros := p.codes(all, columns, bits), p.scales(all/rows*gridRows, groups), p.codes(all/rows*gridRows, groups, bits)
	order, full, grid := p.order(columns, size, hasOrder), slices.Concat(stack, shape{rows, columns}), slices.Concat(stack, shape{gridRows, groups})
	signed := func(t table[int], s shape) array {
		return tableOf(t.shape()[0], t.shape()[1], func(row, column int64) int { return t[row][column] - half }).as(codec.I8, s...)
	}
	tensors := arrays{"a.weight_scale": scales.as(p.floatFormat(), grid...)}
	if isPacked {
		words := wordsAs("I32", inWords(codes, bits), false)
		tensors["a.weight_packed"] = words.reshaped(slices.Concat(stack, shape{rows, words.shape[1]})...)
		tensors["a.weight_shape"] = array{"I64", shape{int64(len(full))}, string(must(codec.Append(nil, full, codec.I64)))}
	} else {
		tensors["a.weight"] = signed(codes, full)
	}
	if hasOrder {
		tensors["a.weight_g_idx"] = order.as(codec.I32, columns)
	}
	if hasZeros {
		tensors["a.weight_zero_point"] = signed(zeros, grid)
	}
	if hasZeros && isPacked && blockRows == 1 && all*groups > 1 {
		stored := array{dtype: "I32", shape: slices.Concat(stack, shape{ceil(rows*int64(bits), 32), groups})}
		for matrix := range slices.Chunk(zeros, int(rows)) {
			stored.data += wordsAs("I32", inWords(matrix.transposed(), bits), true).data
		}
		tensors["a.weight_zero_point"] = stored
	}
	config := fmt.Sprintf(`"quantization_config":{"quant_method":"compressed-tensors","config_groups":{"g":{"weights":`+
		`{"type":"int","num_bits":%d,"strategy":%q,"group_size":%d,"block_structure":[16,%[3]d],"symmetric":%t}}}}`, bits, strategy, size, !hasZeros)
	return sample{tensors: tensors, config: config, shape: full, value: func(row, column int64) float32 {
		at, group, zero := row/rows*gridRows+row%rows/blockRows, order[0][column], half
		if hasZeros {
			zero = zeros[at][group]
		}
		return float32(codes[row][column]-zero) * scales[at][group]
	}}
}

func (p packer) awq() sample {
	size := oneOf[int64](p, 16, 32, 64, 128, 40)
	rows, columns := p.upTo(20, 8), p.upTo(4, size)
	codes, scales, zeros := p.codes(rows, columns, 4), p.scales(rows, columns/size), p.codes(rows, columns/size, 4)
	store := func(t table[int]) array {
		return wordsAs("I32", inWords(tableOf(t.shape()[1], rows, func(k, n int64) int { return t[n/8*8+[]int64{0, 2, 4, 6, 1, 3, 5, 7}[n%8]][k] }), 4), false)
	}
	s := sample{
		tensors: arrays{"a.qweight": store(codes), "a.qzeros": store(zeros), "a.scales": scales.transposed().as(p.floatFormat())}, shape: shape{rows, columns},
		value: func(row, column int64) float32 {
			return float32(codes[row][column]-zeros[row][column/size]) * scales[row][column/size]
		},
	}
	if p.often() {
		s.config = fmt.Sprintf(`"quantization_config":{"quant_method":"awq","bits":4,"group_size":%d,"version":"GEMM"}`, size)
	}
	return s
}

func (p packer) gptq() sample {
	bits, size, format := oneOf(p, 2, 4, 4, 8), oneOf[int64](p, 16, 32, 128), oneOf(p, "gptq", "gptq_v2")
	rows, columns, shuffled := p.upTo(10, 16), p.upTo(24, 16), p.IntN(3) == 0
	groups := ceil(columns, size)
	codes, scales, zeros, order := p.codes(rows, columns, bits), p.scales(rows, groups), p.codes(rows, groups, bits), p.order(columns, size, shuffled)
	zeroWords := inWords(zeros.transposed(), bits)
	for _, row := range zeroWords {
		for i := 0; format == "gptq" && i < len(row); i++ {
			row[i] -= map[int]uint32{2: 0x55555555, 4: 0x11111111, 8: 0x01010101}[bits]
		}
	}
	tensors := arrays{
		"a.qweight": wordsAs("I32", inWords(codes, bits), true), "a.qzeros": wordsAs("I32", zeroWords, false), "a.scales": scales.transposed().as(p.floatFormat()),
	}
	if shuffled || p.often() {
		tensors["a.g_idx"] = order.as(codec.I32, columns)
	}
	config := fmt.Sprintf(`"quantization_config":{"quant_method":"gptq","bits":%d,"group_size":%d,"desc_act":%t,"checkpoint_format":%q}`, bits, size, shuffled, format)
	return sample{tensors: tensors, config: config, shape: shape{rows, columns}, value: func(row, column int64) float32 {
		return float32(codes[row][column]-zeros[row][order[0][column]]) * scales[row][order[0][column]]
	}}
}

func (p packer) nf4() sample {
	size := oneOf[int64](p, 32, 64, 128)
	rows, columns := p.upTo(60, 1), oneOf(p, p.upTo(300, 1), p.upTo(5, size))
	blocks := ceil(rows*columns, size)
	codes, levels, scales := p.codes(rows, columns, 4), p.floats(1, 16), p.floats(1, blocks)
	data := inPairs(codes, true)
	tensors := arrays{"a.weight": octets(data, int64(len(data)), 1), "a.weight.absmax": scales.as(codec.F32, blocks), "a.weight.quant_map": levels.as(codec.F32, 16)}
	if len(data)%2 == 0 && p.often() {
		tensors["a.weight"] = array{"BF16", shape{int64(len(data) / 2), 1}, data}
	}
	state := fmt.Sprintf(`"quant_type":"nf4","blocksize":%d,"shape":[%d,%d]`, size, rows, columns)
	if p.often() {
		const offset = 0.08
		bytes, nestedLevels, nestedScales := p.codes(1, blocks, 8), p.floats(1, 256), p.floats(1, ceil(blocks, 32))
		scales = tableOf(1, blocks, func(_, i int64) float32 { return float32(nestedLevels[0][bytes[0][i]]*nestedScales[0][i/32]) + offset })
		tensors["a.weight.absmax"], tensors["a.weight.nested_quant_map"] = bytes.as(codec.U8, blocks), nestedLevels.as(codec.F32, 256)
		tensors["a.weight.nested_absmax"], state = nestedScales.as(codec.F32, ceil(blocks, 32)), state+fmt.Sprint(`,"nested_blocksize":32,"nested_offset":`, offset)
	}
	tensors["a.weight.quant_state.bitsandbytes__nf4"] = marker("{" + state + "}")
	return sample{tensors: tensors, config: `"quantization_config":{"quant_method":"bitsandbytes"}`, shape: shape{rows, columns}, value: func(row, column int64) float32 {
		return levels[0][codes[row][column]] * scales[0][(row*columns+column)/size]
	}}
}

func (p packer) int8() sample {
	rows, columns := p.upTo(40, 1), p.upTo(200, 1)
	codes, scales := tableOf(rows, columns, func(_, _ int64) int { return p.IntN(255) - 127 }), p.floats(1, rows)
	return sample{
		tensors: arrays{"a.weight": codes.as(codec.I8), "a.SCB": scales.as(codec.F32, rows), "a.weight_format": octets("\x00")}, shape: shape{rows, columns},
		value: func(row, column int64) float32 {
			return float32(float32(codes[row][column])*scales[0][row]) * (1.0 / 127)
		},
	}
}

func (p packer) mlxAffine() sample {
	bits, size, rows := oneOf(p, 2, 3, 4, 4, 5, 6, 8), oneOf[int64](p, 32, 64, 128), p.upTo(40, 1)
	stack, all := p.stack(rows)
	groups, f := p.upTo(4, 1), p.floatFormat()
	codes, scales, biases := p.codes(all, groups*size, bits), p.scales(all, groups), p.scales(all, groups)
	rowsOf := func(columns int64) shape { return slices.Concat(stack, shape{rows, columns}) }
	mode := fmt.Sprintf(`{"bits":%d,"group_size":%d}`, bits, size)
	if p.often() {
		mode = `{"bits":4,"group_size":32,"mode":"mxfp4","b":false,"a":` + mode + "}"
	}
	return sample{
		tensors: arrays{
			"a.weight": wordsAs("U32", inWords(codes, bits), false).reshaped(rowsOf(groups * size * int64(bits) / 32)...),
			"a.scales": scales.as(f, rowsOf(groups)...), "a.biases": biases.as(f, rowsOf(groups)...),
		},
		config: `"quantization":` + mode + `,"quantization_config":` + mode, shape: rowsOf(groups * size),
		value: func(row, column int64) float32 {
			return float32(float32(codes[row][column])*scales[row][column/size]) + biases[row][column/size]
		},
	}
}

func e2m1(code int) float32 {
	return float32(math.Copysign([]float64{0, 0.5, 1, 1.5, 2, 3, 4, 6}[code&7], float64(7-code)+0.5))
}

// e4m3 is for codes that are not NaN.
func e4m3(code int) float32 {
	exponent, mantissa := code>>3&15, code&7
	if exponent > 0 {
		mantissa += 8
	}
	return float32(math.Copysign(math.Ldexp(float64(mantissa), max(exponent, 1)-10), float64(127-code)+0.5))
}

func (p packer) e4m3Codes(rows, columns int64) table[int] {
	return tableOf(rows, columns, func(_, _ int64) int { return p.IntN(127) + p.IntN(2)*128 })
}

func (p packer) exponents(rows, columns int64) table[int] {
	return tableOf(rows, columns, func(_, _ int64) int { return 118 + p.IntN(12) })
}

func power(exponent int) float32 { return float32(math.Ldexp(1, exponent-127)) }

func (a array) typed(dtype safetensors.DType) array { return array{dtype, a.shape, a.data} }

func (p packer) mlxFloats() sample {
	rows, groups, mode := p.upTo(40, 1), p.upTo(6, 1), oneOf(p, "mxfp4", "mxfp8", "nvfp4")
	bits, size, level, scale, scales := 4, int64(32), e2m1, power, p.exponents(rows, groups)
	if mode == "nvfp4" {
		size, scale, scales = 16, e4m3, p.e4m3Codes(rows, groups)
	}
	codes := p.codes(rows, groups*size, 4)
	if mode == "mxfp8" {
		bits, level, codes = 8, e4m3, p.e4m3Codes(rows, groups*size)
	}
	s := sample{
		tensors: arrays{"a.weight": wordsAs("U32", inWords(codes, bits), false), "a.scales": scales.as(codec.U8)}, shape: codes.shape(),
		value: func(row, column int64) float32 { return level(codes[row][column]) * scale(scales[row][column/size]) },
	}
	if p.often() {
		s.config = fmt.Sprintf(`"quantization":{"bits":%d,"group_size":%d,"mode":%q}`, bits, size, mode)
	}
	return s
}

func (p packer) mxfp4() sample {
	rows, groups := p.upTo(20, 2), p.upTo(6, 1)
	codes, scales := p.codes(rows, groups*32, 4), p.exponents(rows, groups)
	pairs, exponents := octets(inPairs(codes, false), rows, groups*16), scales.as(codec.U8)
	s := sample{shape: codes.shape(), value: func(row, column int64) float32 { return e2m1(codes[row][column]) * power(scales[row][column/32]) }}
	switch oneOf(p, "compressed-tensors", "DeepSeek", "DeepSeek in F32", "gpt-oss") {
	case "compressed-tensors":
		s.tensors = arrays{"a.weight_packed": pairs, "a.weight_scale": exponents}
	case "DeepSeek":
		s.tensors = arrays{"a.weight": pairs.typed("I8"), "a.scale": exponents.typed("F8_E8M0")}
	case "DeepSeek in F32":
		powers := tableOf(rows, groups, func(row, column int64) float32 { return power(scales[row][column]) })
		s.tensors = arrays{"a.weight": pairs.typed("I8"), "a.scale": powers.as(codec.F32)}
		s.config = `"expert_dtype":"fp4","quantization_config":{"quant_method":"fp8","weight_block_size":[128,128]}`
	default:
		s.tensors = arrays{"a.weight.blocks": pairs.reshaped(2, rows/2, groups, 16), "a.weight.scales": exponents.reshaped(2, rows/2, groups)}
		s.shape = shape{2, rows / 2, groups * 32}
	}
	return s
}

func (p packer) comfy() sample {
	rows, groups := p.upTo(18, 16), p.upTo(11, 1)
	codes, scales, global := p.codes(rows, groups*16, 4), p.e4m3Codes(rows, groups), p.Float32()
	height, width := ceil(rows, 128)*128, ceil(groups, 4)*4
	tiles := make([]byte, height*width)
	for r := range rows {
		for c := range groups {
			tiles[(r/128*width/4+c/4)*512+r%32*16+r%128/32*4+c%4] = byte(scales[r][c])
		}
	}
	s := sample{
		tensors: arrays{
			"a.weight": octets(inPairs(codes, true), rows, groups*8), "a.weight_scale": {"F8_E4M3", shape{height, width}, string(tiles)},
			"a.weight_scale_2": numbers(codec.F32, shape{}, float64(global)),
		},
		shape: codes.shape(), scheme: checkpoint.SchemeComfy,
		value: func(row, column int64) float32 {
			return e2m1(codes[row][column]) * float32(e4m3(scales[row][column/16])*global)
		},
	}
	if p.often() {
		s.scheme, s.shape = "", shape{rows - p.Int64N(16), groups*16 - p.Int64N(16)}
		s.tensors["a.comfy_quant"] = marker(fmt.Sprintf(`{"format":"nvfp4","orig_shape":[%d,%d]}`, s.shape[0], s.shape[1]))
	}
	return s
}

func (p packer) fp8() sample {
	rows, columns, blockRows, blockColumns := p.upTo(300, 1), p.upTo(19, 16), int64(128), int64(128)
	producer, all := oneOf(p, "Mistral", "Quark", "DeepSeek", "ModelOpt", "ComfyUI", "bytes", "experts"), rows
	switch producer {
	case "Mistral":
		blockRows, blockColumns = rows, columns
	case "Quark":
		blockRows, blockColumns = 1, columns
	case "ComfyUI":
		blockRows, blockColumns = 1, 16
	case "experts":
		all *= 2
	}
	height, width := ceil(rows, blockRows), ceil(columns, blockColumns)
	codes, scales := p.e4m3Codes(all, columns), p.exponents(all/rows*height, width)
	powers := tableOf(all/rows*height, width, func(row, column int64) float32 { return power(scales[row][column]) }).as(codec.F32)
	s := sample{tensors: arrays{"a.weight": codes.as(codec.U8).typed("F8_E4M3")}, shape: codes.shape(), value: func(row, column int64) float32 {
		return e4m3(codes[row][column]) * power(scales[row/rows*height+row%rows/blockRows][column/blockColumns])
	}}
	switch producer {
	case "Mistral":
		s.tensors["a.qscale_weight"], s.tensors["a.qscale_act"], s.tensors["kv_fake_quantizer.qscale_act"] = powers.reshaped(), two, two
	case "Quark":
		s.tensors[oneOf(p, "a.weight_scale", "a.weight_quantizer.scale")], s.tensors["a.input_quantizer.scale"] = powers.reshaped(rows), two
		s.config = `"quantization_config":{"quant_method":"quark","global_quant_config":{"weight":{"qscheme":"per_channel","ch_axis":0}}}`
	case "DeepSeek":
		s.tensors["a.scale"] = scales.as(codec.U8).typed("F8_E8M0")
	case "ModelOpt":
		s.tensors["a.weight_scale"] = powers.reshaped(height, 1, width, 1)
	case "ComfyUI":
		s.tensors["a.weight_scale"] = powers.reshaped(rows, width, 1)
	case "bytes":
		s.tensors["a.weight_scale_inv"] = scales.as(codec.U8)
	default:
		s.shape = shape{2, rows, columns}
		s.tensors = arrays{
			"a.weight": s.tensors["a.weight"].reshaped(s.shape...), "a.weight_scale_inv": powers.reshaped(2, height, width), "a.weight_activation_scale": two,
		}
	}
	return s
}
