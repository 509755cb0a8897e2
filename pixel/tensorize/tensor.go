package tensorize

import (
	"fmt"
	"image"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/words"
)

// Tensor describes a dense batch of pictures in the caller's memory. The batch
// has as many as fit in Data, which needs no alignment.
type Tensor struct {
	Data []byte
	Type codec.Format // F32, F16, BF16, U8 or I8, in either byte order
	Spec
}

// Element is a Go type that a tensor can hold.
type Element interface {
	float32 | codec.Float16 | codec.BFloat16 | uint8 | int8
}

// Wrap returns the tensor that shares data. A batch of n pictures takes
// n × Width × Height elements for each channel.
func Wrap[T Element](data []T, spec Spec) Tensor {
	return Tensor{codec.Bytes(data), codec.FormatOf[T](), spec}
}

// item is one picture of a tensor that has been checked.
type item struct {
	Spec
	encoding
	data []byte
}

// encoding is how a tensor holds a pixel.
type encoding struct {
	normalization
	quantized   quantization
	channels    Channels
	float       kernel.FloatLayout // zero for bytes
	elementSize int
	bigEndian   bool

	planes, pixelSize int // of a plane
}

func (t *Tensor) item(index int) (item, error) {
	m := item{Spec: t.Spec}
	m.channels, m.elementSize, m.bigEndian = t.Channels, t.Type.Size(), t.Type.IsBigEndian()
	switch t.Type.LittleEndian() {
	case codec.F32:
		m.float = kernel.Float
	case codec.F16:
		m.float = kernel.Half
	case codec.BF16:
		m.float = kernel.BFloat
	case codec.U8, codec.I8:
	default:
		return item{}, fmt.Errorf("the tensor's type is %s: set F32, F16, BF16, U8 or I8", t.Type)
	}
	if err := t.check(); err != nil {
		return item{}, err
	}
	if err := m.setNumbers(t.Type.LittleEndian()); err != nil {
		return item{}, err
	}
	channels := len(colours[t.Channels])
	m.planes, m.pixelSize = channels, m.elementSize
	if t.Layout == NHWC {
		m.planes, m.pixelSize = 1, channels*m.elementSize
	}
	if count := len(t.Data) / m.elementSize / channels / t.Width / t.Height; index < 0 || index >= count {
		return item{}, fmt.Errorf("there is no index %d in the tensor: with %s, it holds %s of %d×%d×%d",
			index, words.Count(len(t.Data)/m.elementSize, "element"), words.Count(count, "picture"), channels, t.Height, t.Width)
	}
	size := m.planes * t.Height * t.Width * m.pixelSize
	m.data = t.Data[index*size:][:size]
	return m, nil
}

// setNumbers works out what number each colour becomes.
func (m *item) setNumbers(element codec.Format) (err error) {
	if m.quantized, err = m.checkQuantization(element); err != nil {
		return err
	}
	if m.holdsCodes() {
		m.normalization, err = m.checkCodes()
	} else {
		m.normalization, err = m.checkNormalization()
	}
	return err
}

func (e *encoding) isQuantized() bool { return e.quantized.scale != 0 }

// holdsCodes reports whether the elements are the 8-bit colours themselves.
func (e *encoding) holdsCodes() bool { return e.elementSize == 1 && !e.isQuantized() }

// rows returns the planes from a pixel on.
func (m *item) rows(at image.Point) (rows [engine.MaxPlanes]engine.Plane) {
	pitch := m.Width * m.pixelSize
	for i := range m.planes {
		rows[i] = engine.Plane{Bytes: m.data, Start: (i*m.Height+at.Y)*pitch + at.X*m.pixelSize, Pitch: pitch}
	}
	return rows
}
