package checkpoint_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

const embeddingWidth = 768

// embeddings returns a table of about the given size in bf16.
func embeddings(bytes int) tensor.Array {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float32, bytes/2/embeddingWidth*embeddingWidth)
	for i := range 1 << 16 {
		values[i] = float32(random.NormFloat64() / 50)
	}
	for filled := 1 << 16; filled < len(values); filled *= 2 {
		copy(values[filled:], values[:filled])
	}
	return tensor.Of(values, int64(len(values)/embeddingWidth), embeddingWidth)
}

func savedEmbeddings(b *testing.B, bytes int) (name string) {
	name = filepath.Join(b.TempDir(), "m.safetensors")
	require.NoError(b, checkpoint.Save(b.Context(), name, inMemory{"table": embeddings(bytes)}, saveOptions{To: codec.BF16}))
	return name
}

// best keeps the shortest of several times.
type best struct{ seconds float64 }

func (t *best) time(do func()) {
	start := time.Now()
	do()
	if seconds := time.Since(start).Seconds(); t.seconds == 0 || seconds < t.seconds {
		t.seconds = seconds
	}
}

// BenchmarkRow fetches rows of a table that the caches hold. From Map, the target is 100 ns.
func BenchmarkRow(b *testing.B) {
	w := must(openOnDisk(b, savedEmbeddings(b, 1<<20)).Weight("table"))
	row, rows := make([]float32, embeddingWidth), w.Shape()[0]
	b.Run("Map", func(b *testing.B) {
		table := must(tensor.View[codec.BFloat16](must(w.Map())))
		for i := int64(0); b.Loop(); i = (i + 97) % rows {
			must(codec.Cast(row, table[i*embeddingWidth:][:embeddingWidth]))
		}
	})
	b.Run("Read", func(b *testing.B) {
		for i := int64(0); b.Loop(); i = (i + 97) % rows {
			if err := checkpoint.Read(b.Context(), row, w.Slice(0, i, i+1)); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// rangeFS reads the files of a folder from a server, with a request for each read.
type rangeFS struct {
	fs.FS
	server *httptest.Server
}

type rangeFile struct {
	fs.File
	server *httptest.Server
	name   string
}

func (r rangeFS) Open(name string) (fs.File, error) {
	file, err := r.FS.Open(name)
	return rangeFile{file, r.server, name}, err
}

func (f rangeFile) ReadAt(p []byte, offset int64) (int, error) {
	request := must(http.NewRequest(http.MethodGet, f.server.URL+"/"+f.name, nil))
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1))
	response, err := f.server.Client().Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return io.ReadFull(response.Body, p)
}

// BenchmarkOverHTTP reads 384 MiB from a loopback server that answers after 20 ms.
func BenchmarkOverHTTP(b *testing.B) {
	folder, name := filepath.Split(savedEmbeddings(b, 384<<20))
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		time.Sleep(20 * time.Millisecond)
		http.FileServerFS(os.DirFS(folder)).ServeHTTP(w, r)
	}))
	defer server.Close()
	for job, do := range map[string]func(*checkpoint.Checkpoint) error{
		"convert": func(c *checkpoint.Checkpoint) error {
			return must(c.Plan("", options{To: codec.F16})).StreamShard(b.Context(), name, io.Discard)
		},
		"load": func(c *checkpoint.Checkpoint) error {
			_, err := checkpoint.Load[codec.BFloat16](b.Context(), must(c.Weight("table")))
			return err
		},
		"columns": func(c *checkpoint.Checkpoint) error {
			_, err := checkpoint.Load[codec.BFloat16](b.Context(), must(c.Weight("table")).Slice(1, 0, embeddingWidth/8))
			return err
		},
	} {
		b.Run(job, func(b *testing.B) {
			requests.Store(0)
			for b.Loop() {
				c := must(checkpoint.OpenFS(b.Context(), rangeFS{os.DirFS(folder), server}, name, checkpoint.OpenOptions{}))
				require.NoError(b, errors.Join(do(c), c.Close()))
			}
			b.ReportMetric(float64(requests.Load())/float64(b.N), "requests/op")
		})
	}
}
