// Package jsonedit reads JSON objects as Python writes them, with NaN and
// Infinity, and changes single members while every other byte stays.
package jsonedit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bufcast/bufcast/tensor/internal/fault"
)

const byteOrderMark = "\ufeff"

// Document is a JSON object. The zero value is an empty one that is only read.
// A copy can be edited without changing the original.
type Document struct {
	mark string
	text string
	// plain is text with digits in place of NaN and Infinity, at the same offsets.
	plain string
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|Infinity`)

// Parse reads UTF-8, or UTF-16 with a byte order mark, which becomes UTF-8.
// It overwrites raw, which spares a copy of a large index.
func Parse(raw []byte) (Document, error) {
	var d Document
	if bytes.HasPrefix(raw, []byte(byteOrderMark)) {
		d.mark = byteOrderMark
	}
	var text strings.Builder
	text.Grow(len(raw))
	if _, err := io.Copy(&text, transform.NewReader(bytes.NewReader(raw), unicode.BOMOverride(transform.Nop))); err != nil {
		return d, err
	}
	d.text = text.String()
	d.plain = d.text
	if strings.Contains(d.text, "NaN") || strings.Contains(d.text, "Infinity") {
		d.plain = stringOrNonFinite.ReplaceAllStringFunc(d.text, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return strings.Repeat("9", len(token))
		})
	}
	raw = append(raw[:0], d.plain...)
	if err := json.Unmarshal(raw, &struct{}{}); err != nil || !d.Get().IsObject() {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d is not valid JSON (%w)", 1+bytes.Count(raw[:syntax.Offset], []byte("\n")), err)
			if cut := json.NewDecoder(bytes.NewReader(raw)).Decode(&struct{}{}); errors.Is(cut, io.EOF) || errors.Is(cut, io.ErrUnexpectedEOF) {
				err = fault.Default(fault.ErrIncomplete, err)
			}
			return Document{}, err
		}
		return Document{}, errors.New("it is not a JSON object")
	}
	return d, nil
}

// HasNonFinite reports whether a number is NaN or Infinity, which Get gives as nines.
func (d *Document) HasNonFinite() bool { return d.plain != d.text }

// Bytes returns the document as it is now.
func (d *Document) Bytes() []byte { return []byte(d.mark + d.text) }

// WriteWith writes d with an object of strings as its member name, and returns
// the size. Unlike Set, it never holds what may be tens of megabytes.
func WriteWith(w io.Writer, d Document, name string, members [][2]string) (int64, error) {
	d.Set(name, []byte(`{"":0}`)) // to learn the layout
	_, object := member(d.Get(), name)
	key, value := member(object, "")
	lead, comma := d.plain[d.spaceBefore(key.Index):key.Index], ""
	out := bufio.NewWriterSize(w, 64<<10)
	var size int64
	write := func(parts ...string) {
		for _, part := range parts {
			_, _ = out.WriteString(part) // Flush returns the error
			size += int64(len(part))
		}
	}
	write(d.mark, d.text[:object.Index+len("{")])
	for _, m := range members {
		write(comma, lead, string(Marshal(m[0])), ": ", string(Marshal(m[1])))
		comma = ","
	}
	write(d.text[end(value):])
	return size, out.Flush()
}

// Get returns the value under the given keys. Of repeated keys the last one
// counts, as in Python.
func (d *Document) Get(path ...string) gjson.Result {
	value := gjson.Parse(d.plain)
	value.Raw = strings.TrimRight(value.Raw, space)
	for _, key := range path {
		_, value = member(value, key)
	}
	return value
}

func member(object gjson.Result, name string) (key, value gjson.Result) {
	if object.Type == gjson.JSON {
		for k, v := range object.ForEach {
			if keyName(k) == name {
				key, value = k, v
			}
		}
	}
	return key, value
}

const space = " \t\r\n"

func end(value gjson.Result) int { return value.Index + len(value.Raw) }

// spaceBefore returns where the white space starts that ends at offset.
func (d *Document) spaceBefore(offset int) int {
	return len(strings.TrimRight(d.plain[:offset], space))
}

func (d *Document) splice(from, to int, text string) {
	shared := d.plain == d.text
	d.text = d.text[:from] + text + d.text[to:]
	if shared {
		d.plain = d.text
	} else {
		d.plain = d.plain[:from] + text + d.plain[to:]
	}
}

// Delete removes the member name, however often it occurs, from the object at path.
func (d *Document) Delete(name string, path ...string) {
	for {
		key, value := member(d.Get(path...), name)
		if !key.Exists() {
			return
		}
		before := d.spaceBefore(key.Index)
		if d.plain[before-1] == ',' {
			d.splice(before-1, end(value), "")
		} else if rest, more := strings.CutPrefix(strings.TrimLeft(d.plain[end(value):], space), ","); more {
			d.splice(key.Index, len(d.plain)-len(strings.TrimLeft(rest, space)), "")
		} else {
			d.splice(before, end(value), "")
		}
	}
}

// Set replaces or appends the member name of the object at path. The value is
// JSON, and takes on the indentation and the line ends of the document.
func (d *Document) Set(name string, value []byte, path ...string) {
	object := d.Get(path...)
	if !object.IsObject() {
		d.Set(path[len(path)-1], []byte("{}"), path[:len(path)-1]...)
		object = d.Get(path...)
	}
	if key, old := member(object, name); key.Exists() {
		d.splice(old.Index, end(old), d.indent(value, d.plain[d.spaceBefore(key.Index):key.Index]))
		return
	}
	at, comma, lead := object.Index+len("{"), "", ""
	for key, last := range object.ForEach {
		at, comma, lead = end(last), ",", d.plain[d.spaceBefore(key.Index):key.Index]
	}
	d.splice(at, at, comma+lead+string(Marshal(name))+": "+d.indent(value, lead))
}

// indent lays out the value of a member that the white space lead comes before.
func (d *Document) indent(value []byte, lead string) string {
	line := strings.LastIndexByte(lead, '\n')
	if line < 0 {
		return string(value)
	}
	step := ""
	for key := range d.Get().ForEach {
		step = d.plain[len(strings.TrimRight(d.plain[:key.Index], " \t")):key.Index]
		break
	}
	var indented bytes.Buffer
	if json.Indent(&indented, value, lead[line+1:], step) != nil {
		return string(value)
	}
	if strings.Contains(lead, "\r\n") {
		return strings.ReplaceAll(indented.String(), "\n", "\r\n")
	}
	return indented.String()
}

// Marshal returns a value for Set.
func Marshal[T string | int64 | []string](value T) []byte {
	text, _ := json.Marshal(value) // these types always encode
	return text
}
