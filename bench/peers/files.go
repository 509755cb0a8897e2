package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// files runs bench/wholefiles on a fresh build of the command.
func (s *settings) files(r *report) error {
	programs, err := os.MkdirTemp("", "bufcast-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(programs)
	if messages, err := exec.Command("go", "build", "-C", s.Root, "-o", programs, "./cmd/bufcast", "./bench/wholefiles").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, messages)
	}
	args := []string{"--json", "--bufcast", filepath.Join(programs, "bufcast"), "--python", s.Python, "--llama", s.Llama, "--scratch", s.Scratch, "cast", "quantize", "load"}
	if s.Quick {
		args = append(args, "--size", "16MiB", "--rounds", "1")
	} else {
		args = append(args, "gguf")
	}
	command := exec.Command(filepath.Join(programs, "wholefiles"), args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return err
	}
	var jobs []fileJob
	if err := json.Unmarshal(output, &jobs); err != nil {
		return err
	}
	for _, job := range jobs {
		job.report(r)
	}
	return nil
}

// fileJob is a result of bench/wholefiles. The first timing is bufcast's.
type fileJob struct {
	Job     string
	Timings []fileTiming
}

type fileTiming struct {
	Program string
	Seconds []float64
	Peak    float64
}

const (
	mebibyte = 1 << 20
	copying  = "cp and sync"
)

// llamaLeads are the targets beside llama-quantize: its time over bufcast's.
var llamaLeads = map[string]float64{"GGUF, f16>q4_k_m": 8, "GGUF, f16>q5_k_m": 6}

func (t fileTiming) String() string {
	text := fmt.Sprintf("%.2f s", slices.Min(t.Seconds))
	if t.Peak > 0 && t.Program != copying {
		text += fmt.Sprintf(", %.0f MiB", t.Peak/mebibyte)
	}
	return text
}

func (j fileJob) report(r *report) {
	ours := j.Timings[0]
	var copied, other string
	for _, t := range j.Timings[1:] {
		lead := slices.Min(t.Seconds) / slices.Min(ours.Seconds)
		if t.Program == copying {
			copied = t.String()
			r.atMost("A whole file takes at most 1.25 times as long as cp and sync", 1.25).add(j.Job, 1/lead)
			continue
		}
		other = t.Program + " " + boldIf(lead < 1, t.String())
		r.atLeast("Targets beside other programs, as a share of each: whole files", 1).add(j.Job, lead/max(llamaLeads[j.Job], 1))
	}
	if ours.Peak > 0 {
		r.atMost("A whole file takes at most 128 MiB of memory", 128).add(j.Job, ours.Peak/mebibyte)
	}
	r.table("files", "job", "bufcast", copying, "another program").row(j.Job, ours.String(), copied, other)
}
