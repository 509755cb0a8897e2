package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"
)

// console is the three standard streams, which tests replace.
type console struct {
	in       io.Reader
	out      io.Writer // data and reports
	messages io.Writer
}

// say writes one line to standard error, escaped.
func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.messages, escape(fmt.Sprintf(format, args...)))
}

// printsTo reports whether standard output is the file or pipe name.
func (c *console) printsTo(name string) bool {
	out, ok := c.out.(*os.File)
	if !ok {
		return false
	}
	a, errA := out.Stat()
	b, errB := os.Stat(name)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// printJSON writes the --json form of a report.
func printJSON[T any](c *console, report T) error {
	text, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	// JSON leaves DEL, the C1 controls and the marks that reorder text as they are.
	var safe strings.Builder
	for _, r := range string(text) {
		if r == '\n' || r > 0xffff || strconv.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	_, err = fmt.Fprintln(c.out, safe.String())
	return err
}

// escape spells out whatever a terminal would obey or hide.
func escape(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r != utf8.RuneError && strconv.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			quoted := strconv.Quote(text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return safe.String()
}
