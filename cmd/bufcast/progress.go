package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar on standard error, which shows only on a terminal.
type progress struct {
	terminal *os.File
	bar      *progressbar.ProgressBar
}

func (c *console) progress() *progress {
	if file, ok := c.messages.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progress{terminal: file}
	}
	return &progress{}
}

func (p *progress) show(done, total int64) {
	if p.terminal == nil || total == 0 {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.terminal), progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(done)
}

// clear makes room for a message.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// counter returns a writer that only moves the bar.
func (p *progress) counter(total int64) io.Writer { return &progressCounter{progress: p, total: total} }

type progressCounter struct {
	*progress
	done, total int64
}

func (c *progressCounter) Write(b []byte) (int, error) {
	c.done += int64(len(b))
	c.show(c.done, c.total)
	return len(b), nil
}
