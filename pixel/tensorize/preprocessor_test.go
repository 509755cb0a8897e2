package tensorize_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/bufcast/bufcast/pixel/tensorize"
)

// recipe is the part of a Spec in which configs differ.
type recipe struct {
	size, resize [2]int
	fit          tensorize.Fit
	filter       tensorize.Filter
	span         tensorize.Range
	mean, std    [3]float32
}

func (r recipe) spec() tensorize.Spec {
	spec := tensorize.Spec{
		Width: r.size[0], Height: r.size[1], ResizeWidth: r.resize[0], ResizeHeight: r.resize[1],
		Fit: r.fit, Filter: r.filter, Range: r.span, Mean: r.mean, Std: r.std,
	}
	if r.fit == tensorize.CenterCrop || r.resize[0] != 0 {
		spec.Anchor = tensorize.CenterRoundedDown
	}
	return spec
}

const (
	crop, stretch     = tensorize.CenterCrop, tensorize.Stretch
	bicubic, bilinear = tensorize.Bicubic, tensorize.Bilinear
	toOne, to255      = tensorize.ZeroToOne, tensorize.ZeroTo255
	imageNetKeys      = `"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]`
)

var (
	clipMean, clipStd = [3]float32{0.48145466, 0.4578275, 0.40821073}, [3]float32{0.26862954, 0.26130258, 0.27577711}
	halves, none      = [3]float32{0.5, 0.5, 0.5}, [3]float32{}
	same              = [2]int{}
)

// configs are also what TestAgainstTransformers gives to transformers.
var configs = []struct {
	name, text string
	want       recipe
}{
	{"CLIP", `{"image_processor_type": "CLIPImageProcessor"}`, recipe{[2]int{224, 224}, same, crop, bicubic, toOne, clipMean, clipStd}},
	{"SigLIP", `{"image_processor_type": "SiglipImageProcessor"}`, recipe{[2]int{224, 224}, same, stretch, bicubic, toOne, halves, halves}},
	{"ViT", `{"image_processor_type": "ViTImageProcessor"}`, recipe{[2]int{224, 224}, same, stretch, bilinear, toOne, halves, halves}},
	{"Bit", `{"image_processor_type": "BitImageProcessor"}`, recipe{[2]int{224, 224}, same, crop, bicubic, toOne, clipMean, clipStd}},
	{"ConvNeXt", `{"image_processor_type": "ConvNextImageProcessor"}`, recipe{[2]int{384, 384}, same, stretch, bicubic, toOne, halves, halves}},
	{
		"CLIP, old", `{"feature_extractor_type": "CLIPFeatureExtractor", "size": 336, "crop_size": 336, "resample": 3, "processor_class": "CLIPProcessor"}`,
		recipe{[2]int{336, 336}, same, crop, bicubic, toOne, clipMean, clipStd},
	},
	{
		"CLIP, fast", `{"image_processor_type": "CLIPImageProcessorFast", "data_format": "channels_first", "default_to_square": false, "device": null,
		"disable_grouping": null, "do_pad": null, "pad_size": null, "input_data_format": null, "return_tensors": null}`,
		recipe{[2]int{224, 224}, same, crop, bicubic, toOne, clipMean, clipStd},
	},
	{
		"CLIP, square", `{"image_processor_type": "CLIPImageProcessor", "use_square_size": true}`,
		recipe{[2]int{224, 224}, same, stretch, bicubic, toOne, clipMean, clipStd},
	},
	{
		"CLIP, not cropped", `{"image_processor_type": "CLIPImageProcessor", "do_center_crop": false, "size": {"height": 96, "width": 128},
		"image_seq_length": 577, "_valid_processor_keys": ["images"], "auto_map": {"AutoProcessor": "own.Processor"}, "resample": 1}`,
		recipe{[2]int{128, 96}, same, stretch, tensorize.Lanczos, toOne, clipMean, clipStd},
	},
	{
		"CLIP, oblong", `{"image_processor_type": "CLIPImageProcessor", "size": [131, 203], "crop_size": [100, 160], "resample": 0}`,
		recipe{[2]int{160, 100}, [2]int{203, 131}, stretch, tensorize.Nearest, toOne, clipMean, clipStd},
	},
	{
		"SigLIP 384", `{"image_processor_type": "SiglipImageProcessor", "do_convert_rgb": null, "resample": 2, "size": {"height": 384, "width": 384}}`,
		recipe{[2]int{384, 384}, same, stretch, bilinear, toOne, halves, halves},
	},
	{
		"ViT, old", `{"feature_extractor_type": "ViTFeatureExtractor", "size": 160, "image_mean": 0.25, "do_center_crop": null, "crop_size": null}`,
		recipe{[2]int{160, 160}, same, stretch, bilinear, toOne, [3]float32{0.25, 0.25, 0.25}, halves},
	},
	{
		"ViT, codes", `{"image_processor_type": "ViTImageProcessor", "do_rescale": false, "do_normalize": null}`,
		recipe{[2]int{224, 224}, same, stretch, bilinear, to255, none, none},
	},
	{
		"ViT, another factor", `{"image_processor_type": "ViTImageProcessor", "rescale_factor": 0.0078125}`,
		recipe{[2]int{224, 224}, same, stretch, bilinear, to255, [3]float32{64, 64, 64}, [3]float32{64, 64, 64}},
	},
	{
		"DINOv2", `{"image_processor_type": "BitImageProcessor", "size": {"shortest_edge": 256}, "crop_size": {"height": 224, "width": 224},
		"do_rescale": true, "rescale_factor": 0.00392156862745098, "do_convert_rgb": true, ` + imageNetKeys + `}`,
		recipe{[2]int{224, 224}, [2]int{256, 256}, crop, bicubic, toOne, imageNetMean, imageNetStd},
	},
	{
		"ResNet", `{"feature_extractor_type": "ConvNextFeatureExtractor", "size": 224, "crop_pct": 0.875, "resample": 3, ` + imageNetKeys + `}`,
		recipe{[2]int{224, 224}, [2]int{256, 256}, crop, bicubic, toOne, imageNetMean, imageNetStd},
	},
	{
		"ConvNeXt 288", `{"image_processor_type": "ConvNextImageProcessor", "size": {"shortest_edge": 288}, "crop_pct": 0.95, "resample": 2}`,
		recipe{[2]int{288, 288}, [2]int{303, 303}, crop, bilinear, toOne, halves, halves},
	},
}

func parse(t *testing.T, text string) tensorize.Spec {
	t.Helper()
	spec, err := tensorize.ParsePreprocessorConfig([]byte(text))
	require.NoError(t, err, text)
	return spec
}

func TestConfigs(t *testing.T) {
	for _, c := range configs {
		assert.Equal(t, c.want.spec(), parse(t, c.text), c.name)
	}
	assert.Equal(t, recipe{size: [2]int{64, 32}, span: toOne, mean: halves, std: halves}.spec(),
		parse(t, `{"image_processor_type": "ViTImageProcessor", "do_resize": false, "size": [32, 64]}`))
}

func TestOtherSpellingsOfAConfig(t *testing.T) {
	const plain = "{\n\"image_processor_type\": \"ViTImageProcessor\",\n\"size\": 96\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeff" + plain, wide, strings.ReplaceAll(plain, "\n", "\r\n"),
		`{"image_processor": ` + plain + `, "processor_class": "LlavaProcessor", "patch_size": 14}`,
		`{"image_processor_type": "ViTFeatureExtractor", "size": 96.0, "resample": 2.0}`,
		`{"image_processor_type": null, "feature_extractor_type": "ViTImageProcessor", "size": [96, 96], "image_mean": null}`,
		`{"image_processor_type": "ViTImageProcessorPil", "feature_extractor_type": "CLIPFeatureExtractor", "size": 96, "crop_pct": null}`,
		`{"image_processor_type": "ViTImageProcessor", "size": {"height": 96, "width": 96, "shortest_edge": null, "longest_edge": null}}`,
	} {
		assert.Equal(t, parse(t, plain), parse(t, text), text)
	}
}

func TestConfigsThatAreRefused(t *testing.T) {
	of := func(class, keys string) string {
		return `{"image_processor_type": "` + class + `ImageProcessor", ` + keys + `}`
	}
	for _, c := range [][2]string{
		{"", "line 1 is not valid JSON"},
		{"{\n\"size\": 224,\n}", "line 3 is not valid JSON"},
		{"[1]", "not a JSON object"},
		{strings.Repeat(" ", 1<<20+1), "limit of 1 MiB"},
		{`{"size": 224, "processor_class": "CLIPProcessor"}`, "names no processor"},
		{of("Siglip2", `"size": 224`), `"Siglip2ImageProcessor" is not supported`},
		{of("ViT", `"do_flip_channel_order": true`), `"do_flip_channel_order" is unknown`},
		{of("ViT", `"Size": 96`), `"Size" is unknown`},
		{of("ViT", `"size": 0`), `"size" is 0: it must be`},
		{of("ViT", `"size": 22.5`), `"size" is 22.5`},
		{of("ViT", `"size": [null, 3]`), `"size" is [null, 3]`},
		{of("ViT", `"size": {"height": 96}`), `"size" is {"height": 96}`},
		{of("CLIP", `"size": {"shortest_edge": 224, "longest_edge": 300}`), "longest_edge"},
		{of("ViT", `"do_resize": "`+"\u009b"+`"`), `"do_resize" is "\u009b": it must be true or false`},
		{of("ViT", `"resample": null`), "is null though"},
		{of("ViT", `"resample": 5`), `"resample" is 5`},
		{of("ViT", `"image_mean": [0.5]`), "list of three"},
		{of("ViT", `"image_mean": [0.5, null, 0.5]`), "list of three"},
		{of("ViT", `"image_mean": 1e300`), "finite"},
		{of("ViT", `"image_std": 0`), "must be positive"},
		{of("ViT", `"rescale_factor": 0`), "must be positive"},
		{of("ViT", `"do_pad": true`), `"do_pad" is true`},
		{of("ViT", `"data_format": "channels_last"`), "channels_first"},
		{of("ViT", `"auto_map": {"AutoImageProcessor": "own.Processor"}`), "model's own"},
		{of("ViT", `"crop_pct": 0.9`), "for ConvNext"},
		{of("ViT", `"use_square_size": true`), "for CLIP"},
		{of("ViT", `"do_center_crop": true`), `needs a "crop_size"`},
		{of("Siglip", `"size": 224`), "no one size"},
		{of("CLIP", `"do_center_crop": false`), "no one size"},
		{of("CLIP", `"crop_size": 336`), "larger crop"},
		{of("CLIP", `"size": 336, "use_square_size": true`), "disagree"},
		{of("ConvNext", `"size": [224, 224]`), "shortest_edge"},
		{of("ConvNext", `"size": 224, "crop_pct": 1.1`), "a fraction"},
		{of("ConvNext", `"size": 224, "crop_pct": 1e-300`), "a fraction"},
		{of("ConvNext", `"size": 224, "do_center_crop": true, "crop_size": 200`), "both crop"},
	} {
		spec, err := tensorize.ParsePreprocessorConfig([]byte(c[0]))
		assert.ErrorContains(t, err, c[1])
		assert.Zero(t, spec)
	}
}
