package jsonedit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEditsLeaveTheRest(t *testing.T) {
	remove := func(d *Document) { d.Delete("q") }
	for _, c := range []struct {
		before string
		edit   func(*Document)
		after  string
	}{
		{`{"a": -Infinity, "q": {"x": NaN}, "z": "NaN\""}`, remove, `{"a": -Infinity, "z": "NaN\""}`},
		{"\ufeff \n{\r\n  \"q\": 1,\r\n  \"z\": 1e-05\r\n}\r\n", remove, "\ufeff \n{\r\n  \"z\": 1e-05\r\n}\r\n"},
		{"{\n \"q\": null\n}", remove, "{\n}"},
		{`{"q":1,"a":{"q":2},"\u0071":true}`, remove, `{"a":{"q":2}}`},
		{` {"a": {"b": 1 , "q":2}}`, func(d *Document) { d.Delete("q", "a") }, ` {"a": {"b": 1 }}`},
		{`{"a":1,"a":2 }`, func(d *Document) { d.Set("a", []byte("3")) }, `{"a":1,"a":3 }`},
		{`{}`, func(d *Document) { d.Set("b", []byte("3"), "a") }, `{"a": {"b": 3}}`},
		{"{\r\n\t\"a\": Infinity\r\n}", func(d *Document) { d.Set("b", []byte("[1]")) }, "{\r\n\t\"a\": Infinity,\r\n\t\"b\": [\r\n\t\t1\r\n\t]\r\n}"},
		{"\xff\xfe{\x00}\x00", remove, "{}"},
	} {
		d, err := Parse([]byte(c.before))
		require.NoError(t, err, c.before)
		c.edit(&d)
		assert.Equal(t, c.after, string(d.Bytes()))
	}
}

func TestParseNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{"{\n\"a\": 1,\n}": "line 3", "": "line 1", "[]": "not a JSON object", "null": "not a JSON object"} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
