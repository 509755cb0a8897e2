package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// maxDataSize keeps the sum of the tensors' sizes from overflowing.
const maxDataSize = 1 << 61

// Layout sorts h.Tensors as the reference implementation does, which aligns
// each of them, and sets their Offset and Size. It returns the bytes that start
// the file. The tensors' data follows in the new order, without gaps.
func (h *Header) Layout() ([]byte, error) {
	if err := h.checkText(); err != nil {
		return nil, err
	}
	slices.SortFunc(h.Tensors, func(a, b Tensor) int {
		return cmp.Or(cmp.Compare(b.DType.rank(), a.DType.rank()), cmp.Compare(a.Name, b.Name))
	})
	text := bytes.NewBuffer(append(make([]byte, lengthSize), '{'))
	if h.Metadata != nil {
		writeMember(text, metadataKey)
		writeJSON(text, h.Metadata)
	}
	var end int64
	for i := range h.Tensors {
		t := &h.Tensors[i]
		size, err := dataSize(t.DType, t.Shape)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		t.Offset, t.Size = end, size
		end += size
		if end > maxDataSize {
			return nil, errors.New("the tensors are too large for one file")
		}
		writeMember(text, t.Name)
		fmt.Fprintf(text, `{"dtype":"%s","shape":%v,"data_offsets":[%d,%d]}`, t.DType, t.Shape, t.Offset, end)
	}
	text.WriteByte('}')
	for text.Len()%8 != 0 {
		text.WriteByte(' ')
	}
	header := text.Bytes()
	if len(header)-lengthSize > MaxHeaderSize {
		return nil, fmt.Errorf("the header would pass the limit of %d bytes: split the tensors over several files", MaxHeaderSize)
	}
	binary.LittleEndian.PutUint64(header, uint64(len(header)-lengthSize))
	for i := range h.Tensors {
		h.Tensors[i].Offset += int64(len(header))
	}
	return header, nil
}

// checkText refuses what JSON would write as other text, or a reader would lose.
func (h *Header) checkText() error {
	for key, value := range h.Metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return fmt.Errorf("safetensors cannot hold the metadata %q, which is not UTF-8: encode it as text", key)
		}
	}
	seen := make(map[string]bool, len(h.Tensors))
	for _, t := range h.Tensors {
		switch {
		case t.Name == metadataKey, !utf8.ValidString(t.Name):
			return fmt.Errorf("safetensors cannot hold a tensor named %q: rename it", t.Name)
		case seen[t.Name]:
			return fmt.Errorf("two tensors are named %q", t.Name)
		}
		seen[t.Name] = true
	}
	return nil
}

func writeMember(text *bytes.Buffer, key string) {
	if text.Len() > lengthSize+1 {
		text.WriteByte(',')
	}
	writeJSON(text, key)
	text.WriteByte(':')
}

func writeJSON[T string | map[string]string](text *bytes.Buffer, value T) {
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	text.Truncate(text.Len() - len("\n"))
}
