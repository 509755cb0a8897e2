package data

import (
	"io"
	"slices"
)

// outboxBytes are worth a write. Quantizing works on pieces that stay in the cache, and leaves
// little of each. Writes that small cost more, and do not start the disk before the final sync.
const outboxBytes = 1 << 20

// outbox joins the bytes that a task writes one after the other.
type outbox struct {
	w             io.WriterAt
	offset, limit int64
	bytes         []byte
}

// next returns room for n bytes that go to w at an offset, or nowhere if w is nil.
// They must be filled in before the next call.
func (o *outbox) next(w io.WriterAt, offset, n int64) ([]byte, error) {
	if held := int64(len(o.bytes)); held == 0 || held >= o.limit || offset != o.offset+held {
		if err := o.send(); err != nil {
			return nil, err
		}
		o.w, o.offset = w, offset
	}
	start := len(o.bytes)
	o.bytes = slices.Grow(o.bytes, int(n))[:start+int(n)]
	return o.bytes[start:], nil
}

func (o *outbox) send() (err error) {
	if o.w != nil && len(o.bytes) > 0 {
		_, err = o.w.WriteAt(o.bytes, o.offset)
	}
	o.bytes = o.bytes[:0]
	return err
}

// open drops what a failed task has left. The outbox is sent once it holds limit bytes.
func (o *outbox) open(limit int64) { o.bytes, o.limit = o.bytes[:0], limit }
