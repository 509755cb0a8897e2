package checkpoint

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// content is what goes into one file of the output.
type content struct {
	name   string
	inputs []*inputFile
	write  func(context.Context, *output.File) error
}

// fillFile returns a whole file for the caller to commit.
func fillFile(ctx context.Context, create func(name string) (*output.File, error), c content) (*output.File, error) {
	file, err := create(c.name)
	if err != nil {
		return nil, err
	}
	// Closing the file breaks off a write to a pipe that nobody reads.
	defer context.AfterFunc(ctx, file.Discard)()
	err = c.write(ctx, file)
	// An interrupt or a changed input explains any other error.
	if err = cmp.Or(ctx.Err(), checkUnchanged(c.inputs), err); err != nil {
		file.Discard()
		return nil, err
	}
	return file, nil
}

func (j *job) shardContents(shards ...*shard) (contents []content) {
	for _, sh := range shards {
		contents = append(contents, content{sh.name, j.inputsOf(sh), func(ctx context.Context, file *output.File) error {
			if file.IsStream() || j.container == tensor.NPZ {
				return j.stream(ctx, file, sh)
			}
			if err := file.Reserve(sh.size); err != nil {
				return err
			}
			return j.scatter(ctx, file, sh)
		}})
	}
	return contents
}

func (j *job) companionContents() (contents []content) {
	for _, c := range j.files {
		contents = append(contents, content{c.name, []*inputFile{c.inputFile}, func(ctx context.Context, file *output.File) error {
			return j.writeCompanion(ctx, file, c)
		}})
	}
	return contents
}

func (j *job) writeCompanion(ctx context.Context, to io.Writer, c companion) error {
	w := contextWriter{ctx, io.NewOffsetWriter(j.counting(inOrder(to)), 0)}
	if c.write == nil {
		return c.copyTo(w)
	}
	_, err := c.write(w)
	return err
}

// inputsOf returns the files that a shard is made from: those of its tensors and of their scales.
func (p *Plan) inputsOf(sh *shard) []*inputFile {
	if !p.input.isFolder {
		return p.input.files
	}
	files := []*inputFile{sh.inputFile}
	for _, s := range sh.steps {
		if file := p.input.fileOf[s.File]; file != files[len(files)-1] && !slices.Contains(files, file) {
			files = append(files, file)
		}
		if s.action == Dequantize || s.action == Quantize && s.Role == scheme.Quantized {
			files = p.input.appendScaleFiles(files, s.Part)
		}
		if s.action == Quantize && s.choice.joint != nil {
			files = p.input.appendJointFiles(files, s.choice.joint)
		}
	}
	return files
}

// appendScaleFiles adds the files that hold the scales of p, each only once.
func (c *Checkpoint) appendScaleFiles(files []*inputFile, p *scheme.Part) []*inputFile {
	for _, side := range valuesOf(p).Sides() {
		if file := c.fileOf[side.File]; !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}
