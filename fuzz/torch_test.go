package fuzz_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/tensor/torch"
)

// checkTorchFile makes sure that each tensor which is accepted lies within its storage, and that within the file.
func checkTorchFile(t *testing.T, file []byte) {
	h, err := torch.ReadMixedHeader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return
	}
	for _, entry := range h.Tensors {
		require.NoError(t, entry.Shape.Validate())
		span := entry.Size()
		if entry.Strides != nil {
			span = int64(entry.Format.Size())
			for axis, extent := range entry.Shape {
				span += (extent - 1) * entry.Strides[axis] * int64(entry.Format.Size())
			}
		}
		require.LessOrEqual(t, entry.Offset+span, entry.Storage.Size)
		if offset, ok := entry.Storage.StoredAt(); ok {
			require.LessOrEqual(t, offset+entry.Storage.Size, int64(len(file)))
		}
	}
}

func FuzzTorchFile(f *testing.F) {
	names, err := filepath.Glob("../testdata/pytorch/*.pt")
	require.NoError(f, err)
	for _, name := range names {
		file, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(file)
	}
	f.Fuzz(checkTorchFile)
}

// The pickle is packed anew, since a checksum would turn away nearly every change to it.
func FuzzTorchPickle(f *testing.F) {
	archive, err := zip.OpenReader("../testdata/pytorch/mixed.pt")
	require.NoError(f, err)
	defer archive.Close()
	seed, err := fs.ReadFile(archive, "mixed/data.pkl")
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, pickle []byte) {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		record, err := w.CreateHeader(&zip.FileHeader{Name: "mixed/data.pkl"})
		require.NoError(t, err)
		_, err = io.Copy(record, bytes.NewReader(pickle))
		require.NoError(t, err)
		for _, other := range archive.File[1:] {
			require.NoError(t, w.Copy(other))
		}
		require.NoError(t, w.Close())
		checkTorchFile(t, file.Bytes())
	})
}
