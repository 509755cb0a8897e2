package samebits

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"hash"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

var (
	update = flag.Bool("update", false, "rewrite the checksums")
	each   = flag.Bool("each", false, "print a checksum for each conversion, to compare two platforms with diff")
	tier   = flag.String("tier", "", "fail unless this tier is in use")
)

type part struct {
	name string
	run  func(*checksum)
}

var parts = []part{
	{"elements", elements},
	{"slices", goSlices},
	{"scales", scales},
	{"pixels", pixels},
	{"planes", planes},
	{"yuv", frames},
	{"tensors", tensors},
	{"curves", curves},
}

// laterParts follow the sum of the parts above, so that adding one changes no line.
var laterParts = []part{{"round", round}, {"arrays", arrays}, {"odd-widths", oddWidths}, {"terms", terms}, {"nibbles", nibbles}, {"nibble-columns", nibbleColumns}, {"fp4", fp4}, {"blocks", blocks}, {"deep-yuv", deepFrames}, {"model-inputs", modelInputs}, {"turns", turns}, {"resizing", resizing}, {"group-scales", groupScales}, {"go-images", goImages}}

type checksum struct {
	*testing.T
	hash hash.Hash
}

// add takes the output of one conversion. Of an error only the fact counts.
func (c *checksum) add(name string, out []byte, err error) {
	fmt.Fprintln(c.hash, name, len(out), err == nil)
	c.hash.Write(out)
	if *each {
		fmt.Printf("%s %x %v\n", name, sha256.Sum256(out), err)
	}
}

// must is add for a conversion that has no reason to fail.
func (c *checksum) must(name string, out []byte, err error) {
	require.NoError(c, err, name)
	c.add(name, out, nil)
}

// samples returns the same bytes on every platform, rich in special values.
func samples(size int) []byte {
	b := make([]byte, size)
	kerneltest.Fill(b, rand.New(rand.NewPCG(4, 4)))
	return b
}

func TestTierInUse(t *testing.T) {
	if *tier == "" {
		t.Skip("no -tier was given")
	}
	assert.Equal(t, *tier, codec.Tier())
}

func TestChecksums(t *testing.T) {
	const path = "testdata/checksums.txt"
	var report strings.Builder
	sum := func(parts []part) {
		for _, part := range parts {
			c := &checksum{t, sha256.New()}
			part.run(c)
			fmt.Fprintf(&report, "%.16x %s\n", c.hash.Sum(nil), part.name)
		}
	}
	sum(parts)
	all := fmt.Sprintf("%.16x all\n", sha256.Sum256([]byte(report.String())))
	t.Logf("tier %s, checksum %s", codec.Tier(), all)
	report.WriteString(all)
	sum(laterParts)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(report.String()), 0o666))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r", ""), report.String(),
		"if results were meant to change on every platform, run make checksums")
}
