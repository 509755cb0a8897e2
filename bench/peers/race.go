package main

import (
	"math"

	"github.com/bufcast/bufcast/bench"
)

const (
	// A turn starts with a run that is not timed, so that nobody pays for what the
	// last contestant left in the caches. Work with less traffic needs several:
	// after streaming stores to the same lines, the last-level cache fills slowly.
	cachedTraffic = 64 << 20
	warmUpRuns    = 8
	// longerTurns makes the switch to another process a small part of a turn.
	longerTurns = 8
	leastRounds = 3
	// A run of more seconds than this does not wait for the caches, and needs no more warming.
	slowRun = 0.005
)

// contestant leaves a race once it has used its time, so that a peer a hundred
// times slower than the rest does not set the length of the run.
type contestant struct {
	bench.Timer
	secondsLeft float64
	rounds      int
	slow        bool
}

func (c *contestant) Time(runs int) (float64, error) {
	if c.rounds++; c.rounds > leastRounds && c.secondsLeft <= 0 {
		return math.Inf(1), nil
	}
	untimed := 1
	if c.Traffic() < cachedTraffic {
		untimed = warmUpRuns
	}
	if c.slow {
		untimed = 1
	}
	seconds, err := c.Timer.Time(untimed)
	if err != nil {
		return 0, err
	}
	c.secondsLeft -= seconds
	c.slow = seconds/float64(untimed) > slowRun
	factor := 1
	if runs > 1 {
		factor = longerTurns
	}
	seconds, err = c.Timer.Time(runs * factor)
	c.secondsLeft -= seconds
	return seconds / float64(factor), err
}

// race returns the least seconds that one run of each work took.
func (s *settings) race(works ...bench.Timer) ([]float64, error) {
	rounds, seconds := 150, 0.1
	switch traffic := works[0].Traffic(); {
	case s.Quick:
		rounds = 1
	case traffic >= cachedTraffic:
		rounds, seconds = 15, 0.35
	case traffic > 2*bench.CacheTraffic:
		rounds, seconds = 25, 0.25
	}
	contestants := make([]*contestant, len(works))
	for i, w := range works {
		contestants[i] = &contestant{Timer: w, secondsLeft: seconds}
	}
	return bench.Race(rounds, contestants...)
}

// rates is race with results in GB/s.
func (s *settings) rates(works ...bench.Timer) ([]float64, error) {
	figures, err := s.race(works...)
	for i, seconds := range figures {
		figures[i] = float64(works[i].Traffic()) / seconds / 1e9
	}
	return figures, err
}
