package codec_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
)

func ExampleOption_round() {
	levels := make([]uint8, 5)
	n, err := codec.Cast(levels, []float32{0.5, 1.5, 2.6, -0.4, 255.5}, codec.Round, codec.Strict)
	fmt.Printf("%d %v\n", levels[:n], err)
	// Output: [0 2 3 0] element 4 is 255.5, which u8 cannot hold
}

func TestRoundInAStream(t *testing.T) {
	src, err := codec.Append(nil, []float64{0.5, -0.9, -2.5, 0.49999999999999994, 1<<52 - 0.5, -1e300}, codec.F64)
	require.NoError(t, err)
	c, err := codec.NewConverter(codec.I64, codec.F64, codec.Round)
	require.NoError(t, err)
	out, err := io.ReadAll(codec.NewReader(bytes.NewReader(src), c))
	require.NoError(t, err)
	got := make([]int64, 6)
	_, err = codec.Decode(got, out, codec.I64)
	require.NoError(t, err)
	assert.Equal(t, []int64{0, -1, -2, 0, 1 << 52, -1 << 63}, got)
}

func TestRoundIsRefusedWhereItDoesNothing(t *testing.T) {
	for from := range codec.Formats() {
		for to := range codec.Formats() {
			if elementref.Allowed(to, from) {
				_, err := codec.NewConverter(to, from, codec.Round)
				assert.Equal(t, slices.Contains(elementref.OptionsFor(to, from), codec.Round), err == nil, "%v to %v: %v", from, to, err)
			}
		}
	}
}

func TestOptionsMarshalAsNames(t *testing.T) {
	options := []codec.Option{0, codec.NoSaturate, codec.Strict | codec.Round}
	text, err := json.Marshal(options)
	require.NoError(t, err)
	assert.JSONEq(t, `["default","NoSaturate","Strict|Round"]`, string(text))
	var back []codec.Option
	require.NoError(t, json.Unmarshal(bytes.ToLower(text), &back))
	assert.Equal(t, options, back)
	require.NoError(t, json.Unmarshal([]byte("[1,2,4]"), &back), "numbers that users have stored")
	assert.Equal(t, []codec.Option{codec.Saturate, codec.NoSaturate, codec.Strict}, back)

	for text, want := range map[string]string{"": "unknown option", "floor": "unknown option", "strict|round|saturate": "contradict"} {
		_, err := codec.ParseOption(text)
		assert.ErrorContains(t, err, want)
	}
	_, err = json.Marshal(codec.Option(200))
	assert.ErrorContains(t, err, "not a valid")
}
