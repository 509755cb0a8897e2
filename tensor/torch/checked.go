package torch

import (
	"hash/crc32"
	"io"
	"sync"

	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// Checked returns a reader of file, which holds the uncompressed storage s. It sums the
// parts of s that pass through it, in any order, and the read that completes them
// fails if they do not match CRC32. So the check costs no reading of its own, and a
// storage that is read only in part is not checked. It is safe for concurrent use.
func (s *Storage) Checked(file io.ReaderAt) io.ReaderAt {
	if s.CRC32 == 0 || s.compressed {
		return file
	}
	return &checkedReader{file: file, end: s.offset + s.Size, want: s.CRC32, front: s.offset}
}

// maxAhead bounds the pieces that wait for a gap before them to be read. Reads that
// leave more gaps are too scattered to be worth summing.
const maxAhead = 4096

type checkedReader struct {
	file io.ReaderAt
	end  int64
	want uint32

	mutex sync.Mutex
	front int64
	sum   uint32          // of all before the front
	ahead map[int64]piece // by offset
}

type piece struct {
	size int64
	sum  uint32
}

func (r *checkedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	end := min(offset+int64(n), r.end)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// Another read may move the front into this one while it is summed.
	for from := max(offset, r.front); from < end && (from == r.front || len(r.ahead) < maxAhead); from = r.front {
		r.mutex.Unlock()
		sum := crc32.ChecksumIEEE(p[from-offset : end-offset])
		r.mutex.Lock()
		if from >= r.front {
			r.add(from, piece{end - from, sum})
			break
		}
	}
	if r.front == r.end && r.sum != r.want {
		return 0, fault.Damaged("its data does not match the archive's checksum: download or save the file again")
	}
	return n, err
}

func (r *checkedReader) add(offset int64, p piece) {
	if offset > r.front {
		if r.ahead == nil {
			r.ahead = map[int64]piece{}
		}
		if p.size > r.ahead[offset].size {
			r.ahead[offset] = p
		}
		return
	}
	for ; p.size > 0; p = r.ahead[r.front] {
		delete(r.ahead, r.front)
		r.sum, r.front = shift(r.sum, p.size)^p.sum, r.front+p.size
	}
}

// shift returns what a checksum contributes once n more bytes follow. A CRC is a
// polynomial, and each byte multiplies it by x^8.
func shift(sum uint32, n int64) uint32 {
	for power := uint32(1 << (31 - 8)); n > 0; n, power = n/2, multiply(power, power) {
		if n%2 == 1 {
			sum = multiply(sum, power)
		}
	}
	return sum
}

// multiply works modulo the CRC's polynomial. The top bit stands for x^0.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
