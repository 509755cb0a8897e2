package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/gopeers"
	"github.com/bufcast/bufcast/bench/peers/native"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/bench/peers/worker"
	"github.com/bufcast/bufcast/codec/asm"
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
	ours, plain    *entry // the best tier, and copy
	avx2, portable *entry // nil where they did not run
	peers          []*entry
}

// field is who takes part, besides the best tier and copy.
type field struct {
	libraries      []peer.Library
	avx2, portable []peer.Library
}

func (s *settings) rows(r *report) (err error) {
	// The resize needs 8 MiB whatever the traffic.
	shared, err := worker.NewMemory(max(s.traffics()[memory], 8<<20))
	if err != nil {
		return err
	}
	var f field
	var workers []*worker.Worker
	defer func() {
		for _, w := range workers {
			err = errors.Join(err, w.Close())
		}
	}()
	started := func(w *worker.Worker, failure error) []peer.Library {
		if err = errors.Join(err, failure); failure != nil {
			return nil
		}
		workers = append(workers, w)
		return w.Libraries
	}
	if asm.Best() > asm.AVX2 {
		f.avx2 = started(worker.Tier(asm.AVX2, shared, "--worker"))
	}
	if s.wants("peers") {
		f.portable = started(worker.Tier(asm.Portable, shared, "--worker"))
		f.libraries = slices.Concat(native.All(), started(worker.Python(s.Python, shared)), gopeers.All())
	}
	if err != nil {
		return err
	}
	results, err := s.measureRows(f, shared.Arena)
	if s.wants("targets") {
		reportTargets(r, results, s.traffics())
	}
	if s.wants("peers") {
		err = errors.Join(err, reportPeers(r, results, f.libraries), s.resize(r, f.libraries, shared.Arena))
	}
	return err
}

// measureRows leaves out the rows that fail, and reports them all.
func (s *settings) measureRows(f field, a *bench.Arena) (results []*result, err error) {
	for _, row := range peer.Rows() {
		x := &result{Row: row, ours: &entry{}, plain: &entry{}, peers: entries(f.libraries, row.Name)}
		wanted := len(x.peers) > 0 || s.wants("targets") && hasTarget(row)
		if !wanted || !s.matches(row.Name) {
			continue
		}
		others := slices.Clone(x.peers)
		if tier := entries(f.avx2, row.Name); len(tier) > 0 && hasTarget(row) {
			x.avx2, others = tier[0], append(tier, others...)
		}
		if len(entries(gopeers.Plain(), row.Name)) > 0 && f.portable != nil {
			x.portable = entries(f.portable, row.Name)[0]
			others = append(others, x.portable)
		}
		fmt.Fprintln(os.Stderr, row.Name)
		var failure error
		for setting, traffic := range s.traffics() {
			failure = errors.Join(failure, s.contest(x, others, setting, peer.Prepare(row, a, traffic), a.Copy(traffic)))
		}
		if err = errors.Join(err, failure); failure == nil {
			results = append(results, x)
		}
	}
	return results, err
}

func hasTarget(row bench.Row) bool { return row.Cache > 0 || row.Memory > 0 }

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
