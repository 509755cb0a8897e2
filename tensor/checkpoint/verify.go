package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufcast/bufcast/internal/output"
)

// pathOf keeps "link/..", which filepath.Join would take for the working directory.
func (p *Plan) pathOf(name string) string {
	return p.out + string(filepath.Separator) + filepath.FromSlash(name)
}

// checkWritten converts a shard once more and compares that with the output. Nothing
// less tells it from the shard of a fine-tuned model, which may differ in one row.
func (j *job) checkWritten(ctx context.Context, sh *shard) error {
	name := j.pathOf(sh.name)
	file, err := os.Open(name)
	if err != nil {
		return output.Blame(name, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return output.Blame(name, err)
	}
	errForeign := fmt.Errorf("%s: is not the shard %s of this plan: write it again", name, sh.name)
	if info.Size() != sh.size {
		return errForeign
	}
	return j.scatter(ctx, writerAtFunc(func(want []byte, offset int64) (int, error) {
		var got [32 << 10]byte
		for piece := range slices.Chunk(want, len(got)) {
			if _, err := file.ReadAt(got[:len(piece)], offset); err != nil && !errors.Is(err, io.EOF) {
				return 0, output.Blame(name, err)
			}
			if !bytes.Equal(got[:len(piece)], piece) {
				return 0, errForeign
			}
			offset += int64(len(piece))
		}
		return len(want), nil
	}), sh)
}

// checkNoOtherWeights refuses weights or an index that another conversion has left
// in the output, since a loader may prefer them to ours.
func (p *Plan) checkNoOtherWeights() error {
	ours := map[string]bool{}
	for _, name := range p.fileNames() {
		ours[name] = true
	}
	return fs.WalkDir(disk(p.pathOf("")), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && !ours[name] && (isShard(name) || indexName.MatchString(name)) {
			return fmt.Errorf("%s: is not part of this plan, and a loader might take it for that: move it away", p.pathOf(name))
		}
		return output.Blame(p.pathOf(name), err)
	})
}
