package tensorize

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// ParsePreprocessorConfig returns the input that a model of Hugging Face's
// transformers takes, given the text of its preprocessor_config.json, or of a
// processor_config.json that holds an "image_processor".
//
// It knows the image processors of CLIP, SigLIP, ViT, Bit (which DINOv2 uses) and
// ConvNeXt (which ResNet uses), under their older names too. A missing key has
// the processor's default, and a null flag is off. Another processor, an unknown key, and
// steps that a Spec cannot repeat are errors. The text may have up to 1 MiB.
func ParsePreprocessorConfig(text []byte) (Spec, error) {
	p, err := readProcessor(text)
	if err != nil {
		return Spec{}, fmt.Errorf("preprocessor config: %w", err)
	}
	spec, err := p.spec()
	if err != nil {
		return Spec{}, fmt.Errorf("preprocessor config of %s: %w", p.name, err)
	}
	return spec, nil
}

// processor holds the settings of an image processor of transformers. It resizes,
// crops, rescales and normalizes, in that order.
type processor struct {
	name string

	resizes  bool
	size     sizeSetting
	resample float64 // Pillow's number for a filter
	// sizeIsSquare says that a size of one number is both sides, and not the shorter.
	sizeIsSquare, forcesSquare bool
	cropFraction               float64 // only ConvNeXt has one

	crops    bool
	cropSize sizeSetting

	rescales      bool
	rescaleFactor float64

	normalizes bool
	mean, std  channelSetting
}

// Pillow's numbers for its filters.
const (
	pillowNearest = iota
	pillowLanczos
	pillowBilinear
	pillowBicubic
	pillowBox
)

var pillowFilters = map[float64]Filter{
	pillowNearest: Nearest, pillowLanczos: Lanczos, pillowBilinear: Bilinear, pillowBicubic: Bicubic, pillowBox: Box,
}

var (
	clipMean = channelSetting{0.48145466, 0.4578275, 0.40821073}
	clipStd  = channelSetting{0.26862954, 0.26130258, 0.27577711}
	halves   = channelSetting{0.5, 0.5, 0.5}
)

// processors are the defaults of each class, by the start of its name. All of
// them resize, rescale by 1/255 and normalize.
var processors = map[string]processor{
	"CLIP":     {size: sizeSetting{shorter: 224}, resample: pillowBicubic, crops: true, cropSize: square(224), mean: clipMean, std: clipStd},
	"Bit":      {size: sizeSetting{shorter: 224}, resample: pillowBicubic, crops: true, cropSize: square(224), mean: clipMean, std: clipStd},
	"Siglip":   {size: square(224), resample: pillowBicubic, mean: halves, std: halves},
	"ViT":      {size: square(224), sizeIsSquare: true, resample: pillowBilinear, mean: halves, std: halves},
	"ConvNext": {size: sizeSetting{shorter: 384}, cropFraction: 0.875, resample: pillowBicubic, mean: halves, std: halves},
}

// classEndings are what follows that start in one version of transformers or another.
var classEndings = []string{"ImageProcessor", "ImageProcessorFast", "ImageProcessorPil", "FeatureExtractor"}

func (p *processor) spec() (Spec, error) {
	spec, err := p.fitting()
	if err != nil {
		return spec, err
	}
	if err := p.setNormalization(&spec); err != nil {
		return spec, err
	}
	if err := spec.check(); err != nil {
		return spec, err
	}
	_, err = spec.checkNormalization()
	return spec, err
}

// fitting returns a Spec with the sizes and the way to resize.
func (p *processor) fitting() (Spec, error) {
	resized, kept, err := p.sizes()
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Width: kept.width, Height: kept.height}
	if !p.resizes {
		return spec, nil
	}
	filter, known := pillowFilters[p.resample]
	if !known {
		return spec, fmt.Errorf(`"resample" is %v: the known filters are 0 (nearest), 1 (Lanczos), 2 (bilinear), 3 (bicubic) and 4 (box)`, p.resample)
	}
	spec.Fit, spec.Filter = Stretch, filter
	if resized.shorter != 0 {
		spec.Fit, spec.Anchor, resized = CenterCrop, CenterRoundedDown, square(resized.shorter)
	}
	if resized.width < kept.width || resized.height < kept.height {
		return spec, fmt.Errorf("it resizes to %d×%d and crops to %d×%d: padding for a larger crop is not supported",
			resized.width, resized.height, kept.width, kept.height)
	}
	if resized != kept {
		spec.ResizeWidth, spec.ResizeHeight, spec.Anchor = resized.width, resized.height, CenterRoundedDown
	}
	return spec, nil
}

// sizes returns what p resizes to, and the width and height that it keeps.
func (p *processor) sizes() (resized, kept sizeSetting, err error) {
	resized = p.size.resolved(p.sizeIsSquare)
	if p.forcesSquare {
		// Version 4 of transformers squares the size, and version 5 always takes 224.
		if resized.shorter != 224 && resized != square(224) {
			return resized, kept, errors.New(`versions of transformers disagree on "use_square_size": give "size" a height and a width instead`)
		}
		resized = square(224)
	}
	kept = resized
	if p.cropFraction != 0 && p.resizes {
		if resized, kept, err = p.convNextSizes(resized.shorter); err != nil {
			return resized, kept, err
		}
	}
	if p.crops {
		crop := p.cropSize.resolved(true)
		switch {
		case crop.width == 0:
			return resized, kept, errors.New(`"do_center_crop" needs a "crop_size" with a height and a width`)
		case kept != resized && kept != crop:
			return resized, kept, errors.New(`"crop_pct" and "crop_size" both crop, which is not supported`)
		}
		kept = crop
	}
	if kept.width == 0 {
		return resized, kept, errors.New(`"size" sets only the shorter side and nothing is cropped, so tensors would have no one size`)
	}
	return resized, kept, nil
}

// convNextSizes follows ConvNeXt, which crops small inputs and stretches large ones.
func (p *processor) convNextSizes(side int) (resized, kept sizeSetting, err error) {
	const smallestStretched = 384
	shorter := math.Floor(float64(side) / p.cropFraction)
	switch {
	case side == 0:
		err = errors.New(`"size" must be a number or have a "shortest_edge"`)
	case side >= smallestStretched:
		resized = square(side)
	case shorter > maxSide || shorter < float64(side):
		err = fmt.Errorf(`"crop_pct" is %v: it must be a fraction, such as 0.875`, p.cropFraction)
	default:
		resized = sizeSetting{shorter: int(shorter)}
	}
	return resized, square(side), err
}

func (p *processor) setNormalization(spec *Spec) error {
	factor, mean, std := 1.0, channelSetting{}, channelSetting{1, 1, 1}
	if p.rescales {
		factor = p.rescaleFactor
	}
	if p.normalizes {
		mean, std = p.mean, p.std
	}
	if factor <= 0 {
		return fmt.Errorf(`"rescale_factor" is %v: it must be positive`, factor)
	}
	// Any factor but 1/255 moves into the mean and the deviation of the codes.
	spec.Range = ZeroTo255
	if float32(factor) == 1.0/255 {
		spec.Range, factor = ZeroToOne, 1
	}
	if !p.normalizes && factor == 1 {
		return nil
	}
	for i := range spec.Mean {
		spec.Mean[i], spec.Std[i] = float32(mean[i]/factor), float32(std[i]/factor)
		if spec.Std[i] <= 0 {
			return fmt.Errorf(`"image_std" is %v: each deviation must be positive`, std)
		}
	}
	return nil
}

// sizeSetting is a width and a height, or the length of the shorter side, or one
// number that means either.
type sizeSetting struct{ width, height, shorter, number int }

func square(side int) sizeSetting { return sizeSetting{width: side, height: side} }

// resolved gives a lone number its meaning.
func (s sizeSetting) resolved(isSquare bool) sizeSetting {
	if s.number != 0 && isSquare {
		return square(s.number)
	}
	return sizeSetting{width: s.width, height: s.height, shorter: cmp.Or(s.shorter, s.number)}
}

// channelSetting has a number for each of R, G and B.
type channelSetting [3]float64
