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
	args := []string{"--json", "--bufcast", filepath.Join(programs, "bufcast"), "--python", s.Python, "--scratch", s.Scratch}
	if s.Quick {
		args = append(args, "--size", "16MiB", "--rounds", "1")
	}
	command := exec.Command(filepath.Join(programs, "wholefiles"), args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return err
	}
	var jobs []struct {
		Job                    string
		Bufcast, Copy, PyTorch []float64
		Peak, PyTorchPeak      float64
	}
	if err := json.Unmarshal(output, &jobs); err != nil {
		return err
	}
	t := r.table("files", "job", "bufcast", "cp and sync", "PyTorch with safetensors")
	speed := r.atMost("A whole file takes at most 1.25 times as long as cp and sync", 1.25)
	size := r.atMost("A whole file takes at most 128 MiB of memory", 128)
	const mebibyte = 1 << 20
	for _, j := range jobs {
		t.row(j.Job, fmt.Sprintf("%.2f s, %.0f MiB", slices.Min(j.Bufcast), j.Peak/mebibyte), fmt.Sprintf("%.2f s", slices.Min(j.Copy)),
			fmt.Sprintf("%.2f s, %.0f MiB", slices.Min(j.PyTorch), j.PyTorchPeak/mebibyte))
		speed.add(j.Job, slices.Min(j.Bufcast)/slices.Min(j.Copy))
		size.add(j.Job, j.Peak/mebibyte)
	}
	return nil
}
