// Command peers times bufcast beside other libraries, and writes the figures of
// docs/performance.md. It also prints every figure against its target. It runs on Linux.
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/alecthomas/kong"
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/unix"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/bench/peers/worker"
	"github.com/bufcast/bufcast/codec"
)

type settings struct {
	Only    []string       `enum:"rows,census,yuv,costs,calls,sweep,files" placeholder:"SECTION" help:"Run only these of: ${enum}."`
	Match   *regexp.Regexp `placeholder:"REGEXP" help:"Run only the rows whose name matches."`
	Quick   bool           `help:"Check results and plumbing on small sizes. The figures mean nothing."`
	Print   bool           `help:"Print the report and leave the page alone, as --only, --match and --quick do."`
	Charts  string         `type:"existingdir" placeholder:"FOLDER" help:"Where a printed report puts its charts."`
	Python  string         `default:"python3" help:"A Python with torch, ml_dtypes, numpy, cv2, PIL and safetensors."`
	Llama   string         `default:"/usr/local" help:"Where the bin and lib of llama.cpp lie."`
	Root    string         `type:"existingdir" default:"." help:"The checkout of bufcast."`
	Scratch string         `type:"existingdir" default:"." help:"Folder with 4 GiB free, for the whole files."`
	Worker  bool           `hidden:""`
}

func main() {
	var s settings
	command := kong.Parse(&s, kong.Description("Time bufcast beside other libraries, and write docs/performance.md."))
	if s.Worker {
		command.FatalIfErrorf(worker.Serve(everyRow()))
		return
	}
	command.FatalIfErrorf(s.run())
}

func (s *settings) wants(section string) bool {
	return len(s.Only) == 0 || slices.Contains(s.Only, section)
}

func (s *settings) matches(row string) bool { return s.Match == nil || s.Match.MatchString(row) }

// traffics returns the traffic of a call in each setting.
func (s *settings) traffics() [2]int {
	if s.Quick {
		return [2]int{bench.CacheTraffic, 4 * bench.CacheTraffic}
	}
	return [2]int{bench.CacheTraffic, bench.MemoryTraffic}
}

// Indexes of the two settings.
const cache, memory = peer.Cache, peer.Memory

var settingNames = [2]string{"cache", "memory"}

func (s *settings) run() error {
	r := &report{charts: map[string][]byte{}, machine: fmt.Sprintf("%s (family %d, model %d), %d cores, tier %s, %s, %s", cpuid.CPU.BrandName, cpuid.CPU.Family,
		cpuid.CPU.Model, runtime.NumCPU(), codec.Tier(), runtime.Version(), time.Now().Format(time.DateOnly))}
	section := func(name string, wanted bool, measure func(*report) error) error {
		if !wanted {
			return nil
		}
		start := time.Now()
		if err := measure(r); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(os.Stderr, "%s took %v\n", name, time.Since(start).Round(time.Second))
		return nil
	}
	// A section that fails does not waste the others' figures.
	err := onOneCore(func() error {
		return errors.Join(
			section("rows", s.wants("rows"), s.listedRows),
			section("census", s.wants("census"), s.census),
			section("yuv", s.wants("yuv"), s.frameCensus),
			section("costs", s.wants("costs"), s.costs),
			section("calls", s.wants("calls"), s.calls),
			section("sweep", s.wants("sweep"), s.sweep))
	})
	err = errors.Join(err, section("files", s.wants("files"), s.files), reportLeads(r))
	// The page holds the figures of one whole run.
	if err != nil || s.Print || s.Quick || len(s.Only) > 0 || s.Match != nil {
		return errors.Join(err, r.print(s.Charts))
	}
	return errors.Join(r.print(""), r.write(s.Root))
}

// onOneCore keeps measure, and the processes that it starts, on the last core allowed.
func onOneCore(measure func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	for core, left := 0, allowed.Count(); left > 0; core++ {
		if allowed.IsSet(core) {
			one.Zero()
			one.Set(core)
			left--
		}
	}
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		return err
	}
	return errors.Join(measure(), unix.SchedSetaffinity(0, &allowed))
}
