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
	source     string // the first config that says anything; "" if none does
	blocks     []block
	byModelOpt bool
	refusal    error // of every quantized weight
}

// describesQuantization reports whether a member of a config, at any depth, does.
func describesQuantization(key string, value gjson.Result) bool {
	switch key {
	case quantizationKey, "compression_config":
		return true
	case "quantization": // a common word, so only as Mistral and ModelOpt use it
		return value.Get("qformat_weight").Exists() || value.Get("quant_algo").Exists()
	}
	return false
}

var knownMethods = []string{"", "fp8", "fbgemm_fp8", "mxfp8", "mxfp4", "compressed-tensors", "modelopt", "modelopt_fp4"}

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
		q.addBlock(group.Get("weights.block_structure"))
		if size := group.Get("weights.group_size").Int(); size > 0 && size <= maxBlock {
			q.blocks = append(q.blocks, block{1, size})
		}
	}
	method := description.Get("quant_method").String()
	q.byModelOpt = q.byModelOpt || strings.HasPrefix(strings.ToLower(method), "modelopt") || description.Get("quant_algo").Exists()
	if !slices.Contains(knownMethods, strings.ToLower(method)) {
		q.refusal = fmt.Errorf("%s names the method %q, and %w", name, method, errForeign(strings.ToUpper(method)))
	}
	if transforms := description.Get("transform_config"); len(transforms.Map()) > 0 || transforms.Get("#").Int() > 0 {
		q.refusal = fmt.Errorf("the transform_config in %s changes what the weights mean, which is not supported: %w", name, errUseProducer)
	}
}

const maxBlock = 1 << 30

// addBlock takes [128, 128], or "128x128" from older compressed-tensors.
func (q *quantization) addBlock(size gjson.Result) {
	b := block{size.Get("0").Int(), size.Get("1").Int()}
	if size.Type == gjson.String {
		_, _ = fmt.Sscanf(size.Str, "%dx%d", &b.rows, &b.columns) // what stays zero is refused below
	}
	switch {
	case size.Type == gjson.Null:
	case min(b.rows, b.columns) > 0 && max(b.rows, b.columns) <= maxBlock && size.Get("#").Int() <= 2:
		q.blocks = append(q.blocks, b)
	default:
		q.refusal = fmt.Errorf("the block size in %s is %s, not two positive numbers: correct it", q.source, size.Raw)
	}
}

// join adds what another config says. Where they differ on the size of a block,
// the shapes must tell which is meant.
func (q *quantization) join(c *Config) {
	q.source = cmp.Or(q.source, c.source)
	q.byModelOpt = q.byModelOpt || c.byModelOpt
	q.refusal = cmp.Or(q.refusal, c.Unreadable, c.refusal)
	for _, b := range c.blocks {
		if !slices.Contains(q.blocks, b) {
			q.blocks = append(q.blocks, b)
		}
	}
	if len(q.blocks) > maxDescriptions {
		q.blocks, q.refusal = nil, fmt.Errorf("%s names more than the limit of %d block sizes", c.Name, maxDescriptions)
	}
}
