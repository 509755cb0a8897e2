//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// program is a command that reads one file and writes another.
type program struct {
	name, input, output string
	command             []string
}

func (s *settings) converting(in, out, to string) program {
	return program{"bufcast", in, out, []string{s.Bufcast, "convert", in, "-o", out, "--to", to}}
}

func (s *settings) copying(in string) program {
	// Without --reflink=never some file systems would copy nothing.
	out := s.path("copy")
	return program{"cp and sync", in, out, []string{"sh", "-c", `cp --reflink=never "$0" "$1" && sync "$1"`, in, out}}
}

// race lets the programs take turns. It leaves the outputs of the last round.
func (s *settings) race(job string, programs ...program) (result, error) {
	r := result{job, make([]timing, len(programs))}
	for range s.Rounds {
		for i, p := range programs {
			seconds, peak, err := p.time()
			if err != nil {
				return r, err
			}
			t := &r.Timings[i]
			t.Program, t.Seconds, t.Peak = p.name, append(t.Seconds, seconds), max(t.Peak, peak)
		}
	}
	return r, nil
}

// time runs the program once its output is gone, its input is in the cache and the disk is idle.
func (p program) time() (seconds float64, peakBytes int64, err error) {
	if err := os.RemoveAll(p.output); err != nil {
		return 0, 0, err
	}
	file, err := os.Open(p.input)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	if _, err := io.Copy(io.Discard, file); err != nil {
		return 0, 0, err
	}
	syscall.Sync()
	command, start := exec.Command(p.command[0], p.command[1:]...), time.Now()
	if messages, err := command.CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("%s: %w: %s", p.name, err, messages)
	}
	kibibytes := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return time.Since(start).Seconds(), int64(kibibytes) << 10, nil //nolint:unconvert // it is an int32 on 32-bit hosts
}
