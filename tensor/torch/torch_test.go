package torch_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/torch"
)

func ExampleReadHeader() {
	file, _ := os.ReadFile("../../testdata/pytorch/state.pt")
	h, err := torch.ReadHeader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, t := range h.Tensors[:6] {
		fmt.Println(t.Name, t.Format, t.Shape, t.Offset, t.Strides)
	}
	fmt.Println("never run:", h.Callables[len(h.Callables)-1])
	// Output:
	// model.weight f32 [2,3] 0 []
	// model.bias f32 [2] 0 []
	// views.base f32 [4,6] 0 []
	// views.tied f32 [4,6] 0 []
	// views.rows f32 [2,6] 24 []
	// views.transposed f32 [6,4] 0 [1 6]
	// never run: posix.system
}

func fixture(t *testing.T, name string) string {
	file, err := os.ReadFile("../../testdata/pytorch/" + name)
	require.NoError(t, err)
	return string(file)
}

func read(file string) (*torch.Header, error) {
	return torch.ReadHeader(strings.NewReader(file), int64(len(file)))
}

// archive takes the names and contents of its records in turn.
func archive(t *testing.T, records ...string) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(records); i += 2 {
		record, err := w.CreateHeader(&zip.FileHeader{Name: "x/" + records[i]})
		require.NoError(t, err)
		_, err = io.WriteString(record, records[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return file.String()
}

// Pieces of pickles. The storage "0" has four floats.
const (
	storage  = "(U\x07storagectorch\nFloatStorage\nU\x010U\x03cpuK\x04tQ"
	aTensor  = "ctorch._utils\n_rebuild_tensor\n(" + storage + "K\x00K\x04\x85K\x01\x85tR"
	fourZero = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
)

func view(offset, shape, strides string) string {
	return "ctorch._utils\n_rebuild_tensor\n(" + storage + offset + "(" + shape + "t(" + strides + "ttR"
}

func pickled(t *testing.T, opcodes string) string {
	return archive(t, "data.pkl", "\x80\x02"+opcodes+".", "data/0", fourZero)
}

func TestWhatIsNoTensorIsReported(t *testing.T) {
	for _, name := range []string{"state.pt", "state.legacy.pt", "state.protocol5.pt"} {
		h, err := read(fixture(t, name))
		require.NoError(t, err, name)
		assert.Equal(t, []torch.Other{
			{Name: "optimizer.groups", Type: "list"}, {Name: "list.1.1", Type: "None"},
			{Name: "epoch", Type: "int", Value: "3"}, {Name: "name", Type: "str", Value: "tiny"}, {Name: "args", Type: "argparse.Namespace"},
			{Name: "best", Type: "numpy._core.multiarray.scalar"}, {Name: "hook", Type: "posix.system"},
		}, append(h.Others[:6:6], h.Others[7]), name)
		assert.Equal(t, "history", h.Others[6].Name)
		assert.Same(t, h.Tensors[2].Storage, h.Tensors[3].Storage)
	}
}

func TestRefusedTensorsAreNamed(t *testing.T) {
	file := fixture(t, "mixed.pt")
	_, err := read(file)
	assert.ErrorContains(t, err, `"sparse": the tensor (torch._utils._rebuild_sparse_tensor) is sparse`)

	h, err := torch.ReadMixedHeader(strings.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	assert.Len(t, h.Tensors, 1)
	want := map[string]string{
		"sparse": "to_dense", "quantized": "dequantize", "meta": "meta device", "subclass": "__main__.Scaled",
		"object": "argparse.Namespace", "half_complex": "torch.complex32",
	}
	require.Len(t, h.Others, len(want))
	for _, other := range h.Others {
		assert.ErrorContains(t, other.Refusal, want[other.Name], other.Name)
		assert.ErrorIs(t, other.Refusal, errors.ErrUnsupported)
	}
}

func TestOldAndUnusualPickles(t *testing.T) {
	for opcodes, name := range map[string]string{
		"ccollections\nOrderedDict\n](](U\x01a" + aTensor + "ee\x85R":                    "a", // Python 2
		"}I4294967296\nctorch.nn.parameter\nParameter\n" + aTensor + "\x88\x86Rs":        "4294967296",
		"}J\xff\xff\xff\xff" + aTensor + "s":                                             "-1",
		"}(U\x01a" + aTensor + "U\x04loop]q\x00h\x00au":                                  "a",
		"ccollections\nOrderedDict\n)R}U\x05extra" + aTensor + "sb":                      "extra",
		"}(U\x01a" + aTensor + "U\x04deep" + "N" + strings.Repeat("\x85", 100_000) + "u": "a",
	} {
		h, err := read(pickled(t, opcodes))
		require.NoError(t, err, "%.80q", opcodes)
		assert.Equal(t, []torch.Tensor{{Name: name, Format: codec.F32, Shape: tensor.Shape{4}, Storage: h.Tensors[0].Storage}}, h.Tensors)
	}
}

func TestFaults(t *testing.T) {
	good, legacy := fixture(t, "state.pt"), fixture(t, "state.legacy.pt")
	for _, c := range []struct {
		file, message string
		class         error
	}{
		{fixture(t, "module.pt"), "depends on torch.nn.modules.linear.Linear", tensor.ErrPickle},
		{fixture(t, "no_tensor.pt"), "argparse.Namespace, posix.system", tensor.ErrPickle},
		{"\x80\x02cos\nsystem\nU\x02ls\x85R.", "calls os.system", tensor.ErrPickle},
		{pickled(t, "cevil\nwrap\n"+aTensor+"\x85R"), "depends on evil.wrap", tensor.ErrPickle},
		{pickled(t, "ctorch._utils\n_rebuild_tensor\n(cevil\nload\n)RK\x00))tR"), "depends on evil.load", tensor.ErrPickle},
		{pickled(t, aTensor+"}b"), "depends on changes", tensor.ErrPickle},
		{archive(t, "data.pkl", "", "constants.pkl", ""), "TorchScript", tensor.ErrPickle},

		{pickled(t, "}(U\x03a.0"+aTensor+"U\x01a"+aTensor+"\x85u"), `two tensors are named "a.0"`, errors.ErrUnsupported},
		{pickled(t, "})"+aTensor+"s"), "its key is a tuple", errors.ErrUnsupported},
		{pickled(t, "]q\x00("+aTensor+"h\x00e"), "holds itself", errors.ErrUnsupported},
		{pickled(t, aTensor+strings.Repeat("\x85", 65)), "limit of 64 levels", errors.ErrUnsupported},
		{pickled(t, aTensor+strings.Repeat("2\x86", 40)), "repeats its parts", errors.ErrUnsupported},
		{pickled(t, view("K\x00", "J\x00\x00\x00\x40", "K\x00")), "128 times", errors.ErrUnsupported},
		{pickled(t, strings.Repeat("NQ0", torch.MaxObjects+1)), "2097152 objects", errors.ErrUnsupported},
		{pickled(t, "\x8e\xff\xff\xff\xff\xff\xff\xff\xff"), "limit of 256 MiB", errors.ErrUnsupported},

		{pickled(t, view("K\x01", "K\x04", "K\x01")), "past the end", tensor.ErrDamaged},
		{pickled(t, view("K\x05", "", "")), "past the end", tensor.ErrDamaged},
		{pickled(t, view("K\x00", "I4294967297\n", "I4294967296\n")), "past the end", tensor.ErrDamaged},
		{pickled(t, view("K\x03", "K\x02", "J\xff\xff\xff\xff")), "negative", tensor.ErrDamaged},
		{pickled(t, "Nr\xff\xff\xff\x7f"), "memo", tensor.ErrDamaged},
		{pickled(t, "R"), "stack is empty", tensor.ErrDamaged},
		{archive(t, "data.pkl", aTensor+"."), `lacks storage "0"`, tensor.ErrDamaged},
		{archive(t, "data.pkl", aTensor+".", "data/0", "short"), "has 5 bytes", tensor.ErrDamaged},
		{archive(t, "data.pkl", aTensor+".", "data/0", fourZero, "byteorder", "middle"), "byte order", tensor.ErrDamaged},
		{strings.Replace(good, "tiny", "tony", 1), "checksum", tensor.ErrDamaged},

		{good[:len(good)/2], "truncated", tensor.ErrIncomplete},
		{legacy[:len(legacy)/2], "truncated", tensor.ErrIncomplete},
		{legacy[:len(legacy)-1], "truncated", tensor.ErrIncomplete},
	} {
		_, err := read(c.file)
		assert.ErrorContains(t, err, c.message)
		assert.ErrorIs(t, err, c.class, c.message)
	}
}

func TestCheckedFindsAFlippedBitInAnyOrderOfReading(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	content := make([]byte, 4000)
	for i := range content {
		content[i] = byte(random.Uint32())
	}
	opcodes := strings.Replace(aTensor, "K\x04tQ", "M\xe8\x03tQ", 1) // 1000 floats
	for round := range 100 {
		file := []byte(archive(t, "data.pkl", opcodes+".", "data/0", string(content)))
		h, err := read(string(file))
		require.NoError(t, err)
		storage := h.Tensors[0].Storage
		start, _ := storage.StoredAt()
		isDamaged := round%2 == 1
		if isDamaged {
			file[start+random.Int64N(storage.Size)] ^= 4
		}
		r := storage.Checked(bytes.NewReader(file))
		_, err = r.ReadAt(make([]byte, random.IntN(300)), start) // a sample, which later reads overlap
		require.NoError(t, err)
		for _, piece := range random.Perm(40) {
			_, err = r.ReadAt(make([]byte, 100), start+int64(piece)*100)
		}
		assert.Equal(t, isDamaged, errors.Is(err, tensor.ErrDamaged), "round %d: %v", round, err)
	}
}
