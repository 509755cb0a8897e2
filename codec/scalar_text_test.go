package codec_test

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

func TestScalarsAsText(t *testing.T) {
	checkScalarText(t, codec.NewFloat16)
	checkScalarText(t, codec.NewBFloat16)
	checkScalarText(t, codec.NewFloat8E4M3FN)
	checkScalarText(t, codec.NewFloat8E4M3FNUZ)
	checkScalarText(t, codec.NewFloat8E5M2)
	checkScalarText(t, codec.NewFloat8E5M2FNUZ)
}

func checkScalarText[T scalar](t *testing.T, of func(float32) T) {
	for name, check := range map[string]func(*testing.T, func(float32) T){
		"JSON": checkJSON[T], "logs and XML": checkLogsAndXML[T], "SQL": checkSQL[T],
		"every code": checkEveryCodeInJSON[T], "ties": checkTiesInText[T],
	} {
		t.Run(fmt.Sprintf("%T/%s", of(0), name), func(t *testing.T) { check(t, of) })
	}
}

func checkJSON[T scalar](t *testing.T, of func(float32) T) {
	type record struct {
		One   T
		Many  []T
		ByKey map[T]int
	}
	const text = `{"One":1.5,"Many":[1,0,2],"ByKey":{"-0.5":7}}`
	want, got := record{of(1.5), []T{of(1), of(0), of(2)}, map[T]int{of(-0.5): 7}}, record{}
	written, err := json.Marshal(want)
	require.NoError(t, err)
	assert.JSONEq(t, text, string(written))
	require.NoError(t, json.Unmarshal([]byte(text), &got))
	assert.Equal(t, want, got)

	x := of(1.5)
	require.NoError(t, json.Unmarshal([]byte("null"), &x))
	for _, bad := range []string{"1e39", "-1e39", "1e999", "true", "[1]", `""`, `"one"`, "1." + strings.Repeat("0", 5000)} {
		assert.Error(t, json.Unmarshal([]byte(bad), &x), "%.20s", bad)
	}
	assert.Equal(t, of(1.5), x)
	hasInf := of(float32(math.Inf(1))).IsInf()
	assert.Equal(t, hasInf, json.Unmarshal([]byte(`"Infinity"`), &x) == nil)
}

func checkLogsAndXML[T scalar](t *testing.T, of func(float32) T) {
	var log bytes.Buffer
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "x", of(1.5), "all", []T{of(1.5)}, "nan", of(float32(math.NaN())))
	assert.Contains(t, log.String(), `"x":1.5,"all":[1.5],"nan":"NaN"`)
	slog.New(slog.NewTextHandler(&log, nil)).Info("", "x", of(1.5))
	assert.Contains(t, log.String(), "x=1.5")

	type record struct {
		XMLName xml.Name `xml:"r"`
		A       T        `xml:"a,attr"`
		B       T
	}
	written, err := xml.Marshal(record{A: of(1.5), B: of(-2)})
	require.NoError(t, err)
	assert.Equal(t, `<r a="1.5"><B>-2</B></r>`, string(written))
	var got record
	require.NoError(t, xml.Unmarshal([]byte("<r a='1.5'><B>\n  -2\n</B></r>"), &got))
	assert.Equal(t, []T{of(1.5), of(-2)}, []T{got.A, got.B})
}

func checkSQL[T scalar](t *testing.T, of func(float32) T) {
	sent, err := driver.DefaultParameterConverter.ConvertValue(of(1.5))
	require.NoError(t, err)
	assert.Equal(t, 1.5, sent)
	for _, src := range []driver.Value{2.0, float32(2), int64(2), uint64(2), "2", []byte("2.0")} {
		var got sql.Null[T]
		require.NoError(t, got.Scan(src))
		assert.Equal(t, of(2), got.V, "%T", src)
	}
	var x T
	require.Implements(t, (*sql.Scanner)(nil), &x)
	for _, src := range []driver.Value{nil, 1e39, true, "two"} {
		assert.Error(t, any(&x).(sql.Scanner).Scan(src), "%v", src)
	}
}

func checkEveryCodeInJSON[T scalar](t *testing.T, _ func(float32) T) {
	var all, back []T
	for code := 0; code < 1<<codec.FormatOf[T]().Bits(); code += codeStride[T]() {
		all = append(all, T(code))
	}
	text, err := json.Marshal(all)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &back))
	for i, x := range all {
		require.True(t, x == back[i] || x.IsNaN() && back[i].IsNaN(), "%#v came back as %#v", x, back[i])
	}
}

func codeStride[T scalar]() int {
	if testing.Short() && codec.FormatOf[T]().Size() == 2 {
		return 257
	}
	return 1
}

// checkTiesInText tries the midpoint of two neighbours, and texts so near to it
// that a float64 cannot tell them from it.
func checkTiesInText[T scalar](t *testing.T, _ func(float32) T) {
	read := func(text string) (x T, err error) {
		require.Implements(t, (*encoding.TextUnmarshaler)(nil), &x)
		err = any(&x).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		return x, err
	}
	near := func(middle float64, side int64) string {
		nudge, _ := new(big.Rat).SetString(fmt.Sprint(side, "e-190"))
		return nudge.Add(nudge, new(big.Rat).SetFloat64(middle)).FloatString(190)
	}
	largest := T(0)
	for next := T(1); !next.IsInf() && !next.IsNaN(); next++ {
		largest = next
	}
	for code := 0; code < int(largest); code += 7*(codec.FormatOf[T]().Size()-1) + codeStride[T]() {
		low, high := T(code), T(code+1)
		middle := (float64(low.Float32()) + float64(high.Float32())) / 2
		for side, want := range map[int64]T{-1: low, 0: T(code + code%2), 1: high} {
			got, err := read(near(middle, side))
			require.NoError(t, err)
			require.Equal(t, want, got, "%v, side %d", middle, side)
		}
	}
	edge := 1.5*float64(largest.Float32()) - 0.5*float64((largest-1).Float32())
	got, err := read(near(edge, -1))
	require.NoError(t, err)
	assert.Equal(t, largest, got)
	_, err = read(near(edge, 1))
	assert.ErrorIs(t, err, strconv.ErrRange)
}

func TestStoredBitsStillDecode(t *testing.T) {
	type record struct {
		Half   codec.Float16
		Brains []codec.BFloat16
		Small  []codec.Float8E4M3FN
		Pair   [2]codec.Float8E5M2
		Format codec.Format
	}
	want := record{0x3e00, []codec.BFloat16{0x3fc0}, []codec.Float8E4M3FN{0x3c, 0xc0}, [2]codec.Float8E5M2{0x3e, 0x7c}, codec.BF16}
	firstRelease, err := hex.DecodeString("477f030101067265636f726401ff80000105010448616c660106000106427261696e7301ff82000105536d616c6c010a0001045061697201ff840001" +
		"06466f726d617401060000001eff81020101105b5d636f6465632e42466c6f6174313601ff82000106000023ff83010101135b325d636f6465632e46" +
		"6c6f61743845354d3201ff840001060104000016ff8001fe3e000101fe3fc001023cc001023e7c010400")
	require.NoError(t, err)
	var got record
	require.NoError(t, gob.NewDecoder(bytes.NewReader(firstRelease)).Decode(&got))
	assert.Equal(t, want, got)

	_, err = binary.Decode([]byte{0, 0x40}, binary.LittleEndian, got.Brains)
	require.NoError(t, err)
	assert.Equal(t, []codec.BFloat16{0x4000}, got.Brains)

	got = record{}
	require.NoError(t, json.Unmarshal([]byte(`{"Small":"PMA="}`), &got))
	assert.Equal(t, want.Small, got.Small)
}
