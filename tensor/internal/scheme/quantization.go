package scheme

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const quantizationKey = "quantization_config"

// quantization is what one or more configs say of how the weights are stored.
type quantization struct {
	source     string   // the first config that says anything; "" if none does
	methods    []string // in lower case
	blocks     []block
	integers   []integerGroup
	qweight    qweightConfig
	mlx        mlxConfig
	byModelOpt bool
	refusal    error // of every quantized weight
}

func (q *quantization) names(method string) bool { return slices.Contains(q.methods, method) }

// describesQuantization reports whether a member of a config, at any depth, does.
func describesQuantization(key string, value gjson.Result) bool {
	switch key {
	case quantizationKey, "compression_config":
		return true
	case "quantization": // a common word, so only as Mistral, ModelOpt and MLX use it
		return value.Get("qformat_weight").Exists() || value.Get("quant_algo").Exists() || hasBitsAndGroup(value)
	}
	return false
}

func hasBitsAndGroup(description gjson.Result) bool {
	return description.Get("bits").Exists() && description.Get("group_size").Exists()
}

var (
	// integerMethods have no weights but their own.
	integerMethods = []string{"awq", "gptq", bitsAndBytes}
	otherMethods   = []string{"fp8", "fbgemm_fp8", "mxfp8", "mxfp4", compressedTensors, "modelopt", "modelopt_fp4", "quark"}
)

// methodOf also knows AutoAWQ's and AutoGPTQ's first configs, which name none.
func methodOf(description gjson.Result) string {
	switch named := cmp.Or(description.Get("quant_method").String(), description.Get("method").Str); {
	case named != "":
		return strings.ToLower(named)
	case description.Get("w_bit").Exists():
		return "awq"
	case description.Get("desc_act").Exists():
		return "gptq"
	}
	return ""
}

// read adds one description from the config of the given name.
func (q *quantization) read(name string, description gjson.Result) {
	if len(description.Map()) == 0 {
		return
	}
	q.source = name
	q.addBlock(description.Get("weight_block_size"))
	if description.Get("block_size_out").Type == gjson.Number {
		q.addBlock(description.Get("[block_size_out,block_size_in]"))
	}
	for _, group := range description.Get("config_groups").ForEach {
		weights := group.Get("weights")
		q.addSizes(weights.Get("block_structure"), weights.Get("group_size"))
		if weights.IsObject() && cmp.Or(weights.Get("type").Str, "int") == "int" {
			q.addIntegerGroup(weights)
		}
	}
	method := methodOf(description)
	q.byModelOpt = q.byModelOpt || strings.HasPrefix(method, "modelopt") || description.Get("quant_algo").Exists()
	switch {
	case method == "awq", method == "gptq":
		q.qweight.read(method, description)
	case method == "quark":
		q.readQuark(description)
	case method == "" && hasBitsAndGroup(description):
		q.mlx.read(description)
	case method != "" && !slices.Contains(integerMethods, method) && !slices.Contains(otherMethods, method):
		q.refusal = fmt.Errorf("%s names the method %q, and %w", name, method, errForeign(strings.ToUpper(method)))
	}
	if method != "" {
		q.methods = union(q.methods, method)
	}
	// These rotate the weights, or, in GPTQModel's FP8, divide by weight_scale_inv.
	for _, key := range []string{"transform_config", "rotation", "weight_scale_semantics"} {
		if value := description.Get(key); len(value.Map()) > 0 || value.Get("#").Int() > 0 || value.Str != "" {
			q.refuseMeaning(key)
		}
	}
}

func (q *quantization) refuseMeaning(what string) {
	q.refusal = fmt.Errorf("the %s in %s changes what the weights mean, which is not supported: %w", what, q.source, errUseProducer)
}

func (q *quantization) readQuark(description gjson.Result) {
	readLayer := func(layer gjson.Result) {
		weight := layer.Get("weight")
		q.addSizes(weight.Get("block_size"), weight.Get("group_size"))
		// A square matrix would not show by its shapes that its scales run the other way.
		if scheme, axis := weight.Get("qscheme").Str, weight.Get("ch_axis"); axis.Type == gjson.Number &&
			(scheme == "per_channel" && axis.Int() != 0 || scheme == "per_group" && axis.Int() == 0) {
			q.refuseMeaning("ch_axis")
		}
	}
	readLayer(description.Get("global_quant_config"))
	for _, key := range []string{"layer_quant_config", "layer_type_quant_config"} {
		for _, layer := range description.Get(key).ForEach {
			readLayer(layer)
		}
	}
	for _, algorithm := range description.Get("algo_config").Array() {
		if name := algorithm.Get("name").Str; name == "rotation" || name == "quarot" {
			q.refuseMeaning(name)
		}
	}
}

const maxBlock = 1 << 30

func (q *quantization) addSizes(ofBlock, ofGroup gjson.Result) {
	q.addBlock(ofBlock)
	if size := ofGroup.Int(); size > 0 && size <= maxBlock {
		q.blocks = union(q.blocks, block{1, size})
	}
}

// parseBlock takes [128, 128], or "128x128" from older compressed-tensors. What it cannot read is zero.
func parseBlock(size gjson.Result) block {
	b := block{size.Get("0").Int(), size.Get("1").Int()}
	if size.Type == gjson.String {
		_, _ = fmt.Sscanf(size.Str, "%dx%d", &b.rows, &b.columns)
	}
	return b
}

func (q *quantization) addBlock(size gjson.Result) {
	switch b := parseBlock(size); {
	case size.Type == gjson.Null:
	case min(b.rows, b.columns) > 0 && max(b.rows, b.columns) <= maxBlock && size.Get("#").Int() <= 2:
		q.blocks = union(q.blocks, b)
	default:
		q.refusal = fmt.Errorf("the block size in %s is %s, not two positive numbers: correct it", q.source, size.Raw)
	}
}

// join adds what another config says. Where they differ on the size of a code or a
// block, the shapes must tell which is meant.
func (q *quantization) join(c *Config) {
	q.source = cmp.Or(q.source, c.source)
	q.byModelOpt = q.byModelOpt || c.byModelOpt
	q.refusal = cmp.Or(q.refusal, c.Unreadable, c.refusal)
	q.methods, q.blocks, q.integers = union(q.methods, c.methods...), union(q.blocks, c.blocks...), union(q.integers, c.integers...)
	q.qweight.join(c.qweight)
	q.mlx.join(c.mlx)
	if max(len(q.blocks), len(q.integers), len(q.qweight.bits), len(q.qweight.groupSizes), len(q.mlx.usual)) > maxDescriptions {
		*q = quantization{source: q.source, refusal: fmt.Errorf("%s names more than the limit of %d block sizes", c.Name, maxDescriptions)}
	}
}

// union stops growing once it is past maxDescriptions.
func union[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if len(set) <= maxDescriptions && !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}
