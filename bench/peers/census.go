package main

import (
	"fmt"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/native"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// census times every everyday pair of elements and of pixels beside copy.
func (s *settings) census(r *report) error {
	return withField(s.traffics()[memory], func(f *field) error {
		results, err := s.measure(r, f, bench.Census())
		reportTargets(r, results, s.traffics())
		reportShares(r, "census", results)
		return err
	})
}

// frameCensus times every YUV conversion that libyuv also has, beside it.
func (s *settings) frameCensus(r *report) error {
	return withField(0, func(f *field) error {
		group, library := native.FrameCensus()
		f.libraries = []peer.Library{library}
		results, err := s.measure(r, f, []bench.Group{group})
		libyuv := func(x *result) *entry { return x.peers[0] }
		each, summary := r.printedTable("1080p", "ms", "libyuv's ms", "times as fast", "on AVX2"), []string{fmt.Sprintf("%s, over libyuv (%d)", group.Name, len(results))}
		for _, x := range results {
			lead, onAVX2 := x.lead(libyuv(x), memory), ""
			if x.avx2 != nil {
				onAVX2 = ratio(x.avx2.rate[memory] / libyuv(x).rate[memory])
			}
			each.row(x.Name, fmt.Sprintf("%.3f", 1e3*x.seconds(x.ours)), fmt.Sprintf("%.3f", 1e3*x.seconds(libyuv(x))),
				boldIf(lead < libyuv(x).Lead[memory], ratio(lead)), onAVX2)
		}
		for _, c := range columns() {
			summary = append(summary, spreadCell(results, c, libyuv))
		}
		r.table("census", columnHeader("rows")...).row(summary...)
		return err
	})
}
