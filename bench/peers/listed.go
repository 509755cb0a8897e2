package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/ggml"
	"github.com/bufcast/bufcast/bench/peers/gopeers"
	"github.com/bufcast/bufcast/bench/peers/native"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/bench/peers/worker"
	"github.com/bufcast/bufcast/codec/asm"
)

// listedRows times the rows of bufcast bench beside every library.
func (s *settings) listedRows(r *report) error {
	// The transposed arrays are large even in a quick run, and must not outgrow the shared buffers.
	return withField(bench.MemoryTraffic, func(f *field) error {
		portable, portableErr := f.join(worker.Tier(asm.Portable, f.buffers, "--worker"))
		python, pythonErr := f.join(worker.Python(s.Python, f.buffers))
		blocks, ggmlErr := ggml.Library(filepath.Join(s.Llama, "lib", "libggml-base.so"))
		if err := errors.Join(portableErr, pythonErr, ggmlErr); err != nil {
			return err
		}
		f.portable, f.libraries = portable, slices.Concat(native.All(), []peer.Library{blocks}, python, gopeers.All())
		results, err := s.measure(r, f, peer.Groups())
		for _, x := range results {
			switch {
			case x.group == bench.DecodingBlocks:
				reportDecoding(r, x, results)
			case x.group == bench.EncodingBlocks:
				reportEncoding(r, x)
			case x.FixedSize:
				reportTimes(r, x)
			case len(x.peers) > 0:
				reportRates(r, x)
			}
		}
		reportTargets(r, results, s.traffics())
		reportShares(r, "shares", results)
		reportPortable(r, results)
		return err
	})
}

// reportRates gives the peer that is fastest in cache, and the one that is fastest from memory.
func reportRates(r *report, x *result) {
	var cells []string
	for _, e := range slices.Compact([]*entry{x.fastestPeer(cache), x.fastestPeer(memory)}) {
		cells = append(cells, e.name+" "+ratesBeside(e, x.ours)+e.remark())
	}
	r.table("peers", "conversion", "bufcast", "fastest peers").row(x.Name, ratesBeside(x.ours, x.ours), strings.Join(cells, "; "))
}

// reportDecoding gives a format's row to f32 beside ggml, with its row to bf16.
func reportDecoding(r *report, x *result, results []*result) {
	format, isWide := strings.CutSuffix(x.Name, ">f32")
	short := slices.IndexFunc(results, func(other *result) bool { return other.Name == format+">bf16" })
	if !isWide || short < 0 || len(x.peers) == 0 {
		return
	}
	r.table("decoding", "format", "to bf16", "to f32", "ggml, to f32").row(strings.ToUpper(format),
		ratesBeside(results[short].ours, results[short].ours), ratesBeside(x.ours, x.ours), ratesBeside(x.peers[0], x.ours))
}

func reportEncoding(r *report, x *result) {
	millions := func(e *entry) string {
		if e == nil {
			return ""
		}
		return fmt.Sprintf("%.0f", float64(x.srcBytes)/4/1e6/x.seconds(e))
	}
	theirs := x.peers[0]
	r.table("encoding", "format", "bufcast", "on AVX2", "ggml").row(strings.ToUpper(strings.TrimPrefix(x.Name, "f32>")),
		millions(x.ours), millions(x.avx2), boldIf(theirs.rate[memory] > x.ours.rate[memory], millions(theirs)))
}

// reportTimes gives milliseconds, for jobs on whole frames.
func reportTimes(r *report, x *result) {
	milliseconds := func(e *entry) string {
		if e == nil {
			return ""
		}
		return ratio(1e3 * x.seconds(e))
	}
	var cells []string
	for _, e := range slices.SortedStableFunc(slices.Values(x.peers), func(a, b *entry) int { return cmp.Compare(b.rate[memory], a.rate[memory]) }) {
		cells = append(cells, e.name+" "+boldIf(e.rate[memory] > x.ours.rate[memory], milliseconds(e))+e.remark())
	}
	r.table("frames", "job", "bufcast", "on AVX2", "peers").row(
		strings.ReplaceAll(x.Name, ",", ", "), milliseconds(x.ours), milliseconds(x.avx2), strings.Join(cells, "; "))
}

func reportPortable(r *report, results []*result) {
	c := r.atLeast("The portable tier is no slower than x448/float16, encoding/binary and image/draw", sameSpeed)
	for _, x := range results {
		for _, e := range x.peers {
			if slices.ContainsFunc(gopeers.Plain(), func(l peer.Library) bool { return l.Name == e.name }) {
				for _, setting := range x.settings() {
					c.add(x.label(setting), x.portable.rate[setting]/e.rate[setting])
				}
			}
		}
	}
	c.summarize(r, "no assembly, over x448/float16, encoding/binary or image/draw")
}

// ratesBeside returns e's two rates, in bold where they beat ours.
func ratesBeside(e, ours *entry) string {
	var cells [2]string
	for setting, figure := range e.rate {
		cells[setting] = boldIf(figure > ours.rate[setting], rate(figure))
	}
	return cells[cache] + " / " + cells[memory]
}

// remark says how a peer's result falls short of bufcast's.
func (e *entry) remark() string {
	var parts []string
	if e.Shortcut != "" {
		parts = append(parts, e.Shortcut)
	}
	if e.difference > 0 {
		parts = append(parts, fmt.Sprintf("±%.2g", e.difference))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
