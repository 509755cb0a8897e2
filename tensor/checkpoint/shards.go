package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
)

const weightMapKey = "weight_map"

// index is a file such as model.safetensors.index.json or pytorch_model.bin.index.json.
type index struct {
	name     string
	file     *inputFile
	document jsonedit.Document
	shards   map[string]string // from the name in fsys to the index's spelling
}

// readIndex returns what it could read along with an error.
func (c *Checkpoint) readIndex(name string) (x *index, err error) {
	x = &index{name: name, shards: map[string]string{}}
	var text []byte
	if x.file, text, err = c.readJSON(name); err != nil {
		return x, err
	}
	if x.document, err = jsonedit.Parse(text); err != nil {
		return x, fault.Default(fault.ErrDamaged, fmt.Errorf("%s: %w: correct the file or download it again", c.display(name), err))
	}
	weights := x.document.Get(weightMapKey)
	if !weights.IsObject() {
		return x, fault.Damaged("%s: has no %s: download the file again", c.display(name), weightMapKey)
	}
	seen := map[string]bool{}
	for key, file := range weights.ForEach {
		if seen[file.Raw] {
			continue
		}
		seen[file.Raw] = true
		shard := path.Clean(file.Str)
		switch {
		case file.Type != gjson.String || shard == ".":
			err = fault.Damaged("%s: tensor %q is in %s, which is no file name: correct the index", c.display(name), key.Str, file.Raw)
		case !fs.ValidPath(shard) || strings.ContainsAny(shard, `\:`):
			err = fault.Damaged("%s: %q points outside the folder: move the shard into it and correct the index", c.display(name), file.Str)
		case x.shards[path.Join(path.Dir(name), shard)] == "":
			x.shards[strings.Clone(path.Join(path.Dir(name), shard))] = strings.Clone(file.Str)
		}
	}
	return x, err
}

// addIndexed makes a model of the shards that an index names.
func (c *Checkpoint) addIndexed(g grouping, x *index, all map[string]*source) error {
	name, held := c.display(x.name), holders{}
	var shards []*source
	for _, shard := range slices.Sorted(maps.Keys(x.shards)) {
		s := all[shard]
		switch {
		case s == nil:
			return fault.Incomplete("%s: the shard %s is missing: download it, or remove the index if it is out of date", name, shard)
		case s.model != nil:
			return fault.Damaged("%s: another index names %s too: remove the one that is out of date", name, shard)
		}
		if err := held.add(s); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		s.network, shards = x.name, append(shards, s)
	}
	for key, file := range x.document.Get(weightMapKey).ForEach {
		if held[key.Str] == nil {
			return fault.Damaged("%s: tensor %q is not in %s: download both again, or remove the index if it is out of date", name, key.Str, file.Str)
		}
	}
	x.document.Set(weightMapKey, []byte("{}")) // it is large, and the plan writes a new one
	if folder := path.Dir(x.name); len(shards) > 0 {
		c.addNetwork(g, folder, len(g.of(folder).models), shards)
	}
	return nil
}

var shardNumber = regexp.MustCompile(`-(\d+)-of-(\d+)\b`)

// series returns what a shard's name shares with the others', and their number.
func series(name string) (pattern string, count int) {
	folder, base := path.Split(name)
	at := shardNumber.FindStringSubmatchIndex(base)
	if at == nil {
		return name, 1
	}
	count, _ = strconv.Atoi(base[at[4]:at[5]])
	return folder + base[:at[2]] + "*" + base[at[3]:], count
}

// addUnindexed takes each series of shards that no index names for a network.
func (c *Checkpoint) addUnindexed(g grouping) error {
	found := map[string][]*source{}
	for _, s := range c.sources {
		pattern, _ := series(s.name)
		found[pattern] = append(found[pattern], s)
	}
	for _, pattern := range slices.Sorted(maps.Keys(found)) {
		all := found[pattern]
		loose := slices.DeleteFunc(slices.Clone(all), func(s *source) bool { return s.model != nil })
		if len(loose) == 0 {
			continue
		}
		if _, count := series(all[0].name); len(all) < count {
			return fault.Incomplete("%s: the folder holds only %d of the %d shards: download the rest, or convert them one by one", c.display(pattern), len(all), count)
		}
		held := holders{}
		for _, s := range loose {
			if err := held.add(s); err != nil {
				return fmt.Errorf("%s: %w", c.display("."), err)
			}
		}
		folder := path.Dir(loose[0].name)
		c.addNetwork(g, folder, g.of(folder).indexFor(loose), loose)
	}
	return nil
}

// bystanders returns the files beside a transformers model that it does not
// load, such as an audio codec. Other code reads them, without config.json.
func (m *model) bystanders() []*source {
	others := slices.DeleteFunc(slices.Clone(m.sources), func(s *source) bool {
		return mainWeights.MatchString(path.Base(safetensorsName(s.name))) || isIndex(s.network)
	})
	if !m.Config.IsTransformers() || len(others) == len(m.sources) {
		return nil
	}
	return others
}

var mainWeights = regexp.MustCompile(`^model[.-]`)

// openFile opens one file, and those of its fellow shards that can be read.
func (c *Checkpoint) openFile(ctx context.Context, name string) error {
	s, err := c.openNamed(name)
	if err != nil {
		return err
	}
	if s.kind == tensor.GGUF {
		return c.openSplits(ctx, s)
	}
	m := &model{folder: "."}
	m.add(s)
	c.sources, c.models = []*source{s}, []*model{m}
	if !s.isModel() {
		return nil
	}
	var fellows []string
	if fellows, m.Missing, err = c.fellowShards(name); err != nil || len(fellows) <= 1 {
		return err
	}
	held := holders{}
	_ = held.add(s) // the first shard repeats no name
	for _, fellow := range fellows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if fellow == name {
			continue
		}
		other, err := c.openNamed(fellow)
		if err == nil {
			err = held.add(other)
		}
		if err != nil {
			m.Missing = fellow
			continue
		}
		other.network = s.network
		m.add(other)
	}
	return nil
}

func (c *Checkpoint) openNamed(name string) (*source, error) {
	f, err := c.statFile(name)
	if err != nil {
		return nil, err
	}
	s, err := c.openSource(f)
	if err != nil {
		// A fellow shard that is still being downloaded is missing, not changing.
		c.files = c.files[:len(c.files)-1]
	}
	return s, err
}

// fellowShards goes by an index that names the file, or else by the file's name.
func (c *Checkpoint) fellowShards(name string) (shards []string, missing string, err error) {
	pattern, count := series(name)
	entries, err := fs.ReadDir(c.pool.fsys, ".")
	if count > 1 {
		_ = c.pool.note(c.display("."), err) // without a listing, the others count as missing
	}
	for _, entry := range entries {
		if other, _ := series(entry.Name()); other == pattern {
			shards = append(shards, entry.Name())
		}
		if isIndex(entry.Name()) {
			if x, err := c.readIndex(entry.Name()); x.shards[name] != "" {
				return slices.Sorted(maps.Keys(x.shards)), "", err
			}
		}
	}
	if count > max(len(shards), 1) {
		missing = pattern
	}
	return shards, missing, nil
}
