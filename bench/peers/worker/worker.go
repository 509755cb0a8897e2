// Package worker runs contestants in other processes: the Python libraries, and
// bufcast on other tiers. A worker maps the buffers from descriptor 3, prints
// its libraries as a line of JSON, and then answers each request with the seconds
// that its own loop took.
package worker

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/codec/asm"
)

//go:embed worker.py
var script string

// request asks for runs of the library's last job, or sets its job if it names a row.
type request struct {
	Library              string
	Runs                 int
	Row                  string `json:",omitempty"`
	Asked, Width, Height int
	DstSize, SrcSize     int
	InPlace              bool
}

// Worker is a running process.
type Worker struct {
	Libraries []peer.Library
	command   *exec.Cmd
	requests  io.WriteCloser
	answers   *json.Decoder
}

// Python starts the worker for PyTorch, ml_dtypes, numpy, OpenCV and Pillow.
func Python(python string, m *Memory) (*Worker, error) {
	return start(m, []string{"OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"}, python, "-c", script)
}

// Tier starts this program again, capped at a tier, with arguments that make it call [Serve].
func Tier(tier asm.Tier, m *Memory, args ...string) (*Worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return start(m, []string{"BUFCAST_TIER=" + tier.String()}, self, args...)
}

func start(m *Memory, environment []string, name string, args ...string) (*Worker, error) {
	command := exec.Command(name, args...)
	command.Env, command.ExtraFiles, command.Stderr = append(os.Environ(), environment...), []*os.File{m.file}, os.Stderr
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	w := &Worker{command: command, requests: requests, answers: json.NewDecoder(answers)}
	if err := w.answers.Decode(&w.Libraries); err != nil {
		return nil, fmt.Errorf("%s did not start: %w", name, errors.Join(err, w.Close()))
	}
	for _, library := range w.Libraries {
		for i := range library.Peers {
			library.Peers[i].Bind = func(j peer.Job) (bench.Timer, error) { return w.bind(library.Name, j) }
		}
	}
	return w, nil
}

// Close ends the process.
func (w *Worker) Close() error { return errors.Join(w.requests.Close(), w.command.Wait()) }

func (w *Worker) ask(r request) (seconds float64, err error) {
	if err = json.NewEncoder(w.requests).Encode(r); err == nil {
		err = w.answers.Decode(&seconds)
	}
	if err != nil {
		return 0, fmt.Errorf("the worker stopped: %w", err)
	}
	return seconds, nil
}

func (w *Worker) bind(library string, j peer.Job) (bench.Timer, error) {
	r := request{Library: library, Row: j.Row, Asked: j.Asked, DstSize: len(j.Dst), SrcSize: len(j.Src), InPlace: j.InPlace()}
	r.Width, r.Height = j.Size()
	_, err := w.ask(r)
	return remote{w, library, j.Traffic()}, err
}

type remote struct {
	worker  *Worker
	library string
	traffic int
}

func (r remote) Traffic() int { return r.traffic }

func (r remote) Time(runs int) (float64, error) {
	return r.worker.ask(request{Library: r.library, Runs: runs})
}

// Serve is the worker that does the rows with bufcast, until its input ends.
func Serve(rows []bench.Row) error {
	m, err := mapMemory(os.NewFile(3, "buffers"))
	if err != nil {
		return err
	}
	library := peer.Library{Name: asm.Best().String()}
	for _, row := range rows {
		library.Peers = append(library.Peers, peer.Peer{Row: row.Name})
	}
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var work bench.Work
	for err = answers.Encode([]peer.Library{library}); err == nil; {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if i := slices.IndexFunc(rows, func(row bench.Row) bool { return row.Name == r.Row }); i >= 0 {
			work = rows[i].Prepare(m.Arena, r.Asked)
		}
		var seconds float64
		if seconds, err = work.Time(r.Runs); err == nil {
			err = answers.Encode(seconds)
		}
	}
	return err
}
