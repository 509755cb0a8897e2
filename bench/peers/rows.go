package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/gopeers"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// entry is a library's or a tier's result on a row.
type entry struct {
	name string
	peer.Peer
	difference float64
	rate       [2]float64 // GB/s in each setting
}

func (e *entry) exact() bool { return e.difference == 0 && e.Shortcut == "" }

// result holds everything that ran in one row's races.
type result struct {
	bench.Row
	group          string
	ours, plain    *entry // the best tier, and copy
	avx2, portable *entry // nil where they did not run
	peers          []*entry
	// dstBytes and srcBytes are those of the last setting.
	dstBytes, srcBytes int
}

// settings returns the indexes of the settings that the row runs in.
func (x *result) settings() []int {
	if x.FixedSize {
		return []int{memory}
	}
	return []int{cache, memory}
}

// seconds returns the time of one run of a row of a fixed size.
func (x *result) seconds(e *entry) float64 {
	return float64(x.dstBytes+x.srcBytes) / e.rate[memory] / 1e9
}

// label names the row in a setting.
func (x *result) label(setting int) string {
	if x.FixedSize {
		return x.Name
	}
	return x.Name + []string{" in cache", " from memory"}[setting]
}

// measure times the rows that were asked for. It leaves out those that fail, and reports them all.
func (s *settings) measure(r *report, f *field, groups []bench.Group) (results []*result, err error) {
	for _, library := range f.libraries {
		if version := library.Name + " " + library.Version; !slices.Contains(r.versions, version) {
			r.versions = append(r.versions, version)
		}
	}
	for _, group := range groups {
		for _, row := range group.Rows {
			if !s.matches(row.Name) {
				continue
			}
			fmt.Fprintln(os.Stderr, row.Name)
			x := &result{Row: row, group: group.Name, ours: &entry{}, plain: &entry{}, peers: entries(f.libraries, row.Name)}
			if failure := s.measureRow(x, f); failure != nil {
				err = errors.Join(err, failure)
				continue
			}
			results = append(results, x)
			if len(x.peers) > 0 {
				r.contested = append(r.contested, x)
			}
		}
	}
	return results, err
}

func (s *settings) measureRow(x *result, f *field) (err error) {
	others := slices.Clone(x.peers)
	if tier := entries(f.avx2, x.Name); len(tier) > 0 {
		x.avx2, others = tier[0], append(tier, others...)
	}
	if tier := entries(f.portable, x.Name); len(tier) > 0 && len(entries(gopeers.Plain(), x.Name)) > 0 {
		x.portable, others = tier[0], append(others, tier...)
	}
	for _, setting := range x.settings() {
		traffic := s.traffics()[setting]
		job := peer.Prepare(x.Row, f.buffers.Arena, traffic)
		x.dstBytes, x.srcBytes = len(job.Dst), len(job.Src)
		err = errors.Join(err, s.contest(x, others, setting, job, x.CopyBeside(job.Work, f.buffers.Arena, traffic)))
	}
	return err
}

func entries(libraries []peer.Library, row string) (found []*entry) {
	for _, library := range libraries {
		for _, p := range library.Peers {
			if p.Row == row {
				found = append(found, &entry{name: library.Name, Peer: p})
			}
		}
	}
	return found
}

// contest checks the others against the job, and times them with it and copy.
func (s *settings) contest(x *result, others []*entry, setting int, job peer.Job, plain bench.Work) error {
	works, err := checked(job, others)
	if err != nil {
		return err
	}
	rates, err := s.rates(append([]bench.Timer{job, plain}, works...)...)
	if err != nil {
		return fmt.Errorf("%s: %w", job.Row, err)
	}
	for i, e := range append([]*entry{x.ours, x.plain}, others...) {
		e.rate[setting] = rates[i]
	}
	return nil
}

// checked returns the entries' work on the job, and records how their results differ.
func checked(job peer.Job, others []*entry) (works []bench.Timer, err error) {
	expected, err := peer.Expect(job)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", job.Row, err)
	}
	for _, e := range others {
		work, failure := e.Bind(job)
		if failure == nil {
			var difference float64
			difference, failure = expected.Check(e.Peer, work)
			e.difference, works = max(e.difference, difference), append(works, work)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s, %d bytes, by %s: %w", job.Row, job.Traffic(), e.name, failure))
		}
	}
	return works, err
}
