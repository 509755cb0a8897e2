package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/bufcast/bufcast/internal/y4m"
)

// Validate refuses what is wrong whatever the input holds. The parser calls it, so its errors are usage errors.
func (p *pixelsCommand) Validate() error {
	return cmp.Or(p.validateOutput(), p.validateInput(), p.validateGeometry(), p.validateStreams())
}

// outputKind goes by --to, or else by the output's name.
func (p *pixelsCommand) outputKind() fileKind { return cmp.Or(p.To.file, kindNamed(p.Output)) }

func (p *pixelsCommand) validateOutput() error {
	switch kind, named := p.outputKind(), kindNamed(p.Output); {
	case kind == jpegFile || named == jpegFile:
		return errors.New("JPEG is read but not written: write a PNG")
	case namesContainer(p.Output):
		return fmt.Errorf("cannot write %s files: write a PNG or y4m, or name the output as raw frames", filepath.Ext(p.Output))
	case named != rawFile && named != kind:
		return fmt.Errorf("--to says %s, but the output is named as a %s: give it another name, or leave --to out", kind, named)
	case kind == rawFile && !p.To.namesPixels():
		return errors.New("--to is missing: give a pixel format, a YUV layout, png or y4m")
	case kind == pngFile && p.To.isYUV():
		return errors.New("a PNG does not hold YUV: leave --to out, or name the output as y4m or raw frames")
	case kind == y4mFile && p.To.packed != 0:
		return fmt.Errorf("y4m holds YUV, not %s: give --to a planar layout, such as i420, i444 or gray8", p.To)
	case kind == y4mFile && p.To.yuv != y4m.LayoutFor(p.To.yuv):
		return fmt.Errorf("y4m does not hold %s: it has those samples as %s", p.To, y4m.LayoutFor(p.To.yuv))
	case kind != rawFile && p.OutPitch != 0:
		return fmt.Errorf("--out-pitch is for raw frames, and the output is a %s", kind)
	case kind != y4mFile && p.Rate != frameRate{}:
		return errors.New("--rate is for a y4m output, since no other states one")
	case p.InPitch < 0 || p.OutPitch < 0:
		return errors.New("a pitch cannot be negative: for bottom-up rows, use --flip")
	}
	return nil
}

func (p *pixelsCommand) validateInput() error {
	switch isRaw := p.From.isRaw(); {
	case !isRaw && p.From.namesPixels():
		return errors.New("a y4m stream states its layout: leave --from out")
	case !isRaw && p.Headerless:
		return errors.New("--headerless is for raw frames: give their format with --from")
	case !isRaw && p.InPitch != 0:
		return errors.New("--in-pitch is for raw frames: give their format with --from")
	case !isRaw:
		return nil
	case kindNamed(p.In) != rawFile && !p.Headerless:
		return fmt.Errorf("%s is named as a %s, but --from says raw frames: leave --from out, or pass --headerless if it is raw", p.In, kindNamed(p.In))
	case namesContainer(p.In) && !p.Headerless:
		return fmt.Errorf("cannot read %s files: turn %s into a PNG, y4m or raw frames first, as ffmpeg does, or pass --headerless if it has no header",
			filepath.Ext(p.In), p.In)
	case p.Size == frameSize{}:
		return errors.New("--size is missing: raw frames do not state their width and height")
	}
	return nil
}
