package checkpoint

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// arrange turns the shards, of which there is one for each input file so far, into the
// files of the output, and gives them their names, metadata and indexes.
func (p *Plan) arrange(d *decider) error {
	if p.merges() {
		return p.merge(d)
	}
	if m := p.input.models[0]; p.isFolder && !p.input.isFolder && (len(m.sources) > len(p.input.sources) || m.Missing != "") {
		return fmt.Errorf("%s: is one shard of a model, and an index of it would look whole: name the model's folder", p.input.name())
	}
	// What is extracted from one file, or cut into a new folder, leaves the config behind too.
	if !p.input.isFolder && p.input.GGUF() == nil && (p.isFolder || len(p.options.Only) > 0) {
		if err := checkReadsAlone(p.shards[0]); err != nil {
			return err
		}
	}
	if !p.isFolder {
		// Only a split GGUF model has several.
		whole, err := p.join(p.shards)
		if err != nil {
			return err
		}
		whole.name, p.shards = p.shards[0].name, []*shard{whole}
		return p.reviseShard(whole, d)
	}
	indexes := map[string]*index{}
	for _, x := range p.input.indexes {
		indexes[x.name] = x
	}
	networks, someResharded := p.networks(), false
	p.shards = nil
	for _, shards := range networks {
		x := indexes[shards[0].network]
		delete(indexes, shards[0].network)
		names := namesOf(shards[0], x, p.input.isFolder)
		reshards := p.options.MaxShardSize > 0 && (names.loadsInShards || len(shards) > 1 || len(networks) == 1)
		someResharded = someResharded || reshards
		if err := p.arrangeNetwork(shards, x, names, reshards, d); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		if x := indexes[name]; len(x.shards) == 0 {
			p.indexes = append(p.indexes, x.renamed())
		} else {
			p.skipped = append(p.skipped, Skipped{name, unselected})
		}
	}
	if p.options.MaxShardSize > 0 && !someResharded {
		return fmt.Errorf("%s: none of its files is one that loaders look for in shards: %w", p.input.name(), advice.DropShardSize)
	}
	slices.SortFunc(p.shards, func(a, b *shard) int { return strings.Compare(a.name, b.name) })
	return nil
}

const unselected = "none of its tensors is selected"

// networks sorts the shards by network, and leaves out those that Options.Only has emptied.
func (p *Plan) networks() (networks [][]*shard) {
	place := map[string]int{}
	for _, sh := range p.shards {
		if len(p.options.Only) > 0 && !sh.hasTensors() {
			p.skipped = append(p.skipped, Skipped{sh.name, unselected})
			continue
		}
		if _, ok := place[sh.network]; !ok {
			place[sh.network], networks = len(networks), append(networks, nil)
		}
		networks[place[sh.network]] = append(networks[place[sh.network]], sh)
	}
	return networks
}

// arrangeNetwork takes the network's index, or nil.
func (p *Plan) arrangeNetwork(shards []*shard, x *index, names seriesNames, reshards bool, d *decider) error {
	_, count := series(shards[0].name)
	if x != nil {
		count = len(x.shards)
	}
	lostShards := len(p.options.Only) > 0 && len(shards) < count
	if reshards {
		joined, err := p.join(shards)
		if err != nil {
			return err
		}
		shards = []*shard{joined}
	}
	for _, sh := range shards {
		if err := p.reviseShard(sh, d); err != nil {
			return err
		}
	}
	switch {
	case reshards:
		p.renumber(p.cut(shards[0]), x, names)
	case lostShards:
		p.renumber(shards, x, names)
	default:
		for _, sh := range shards {
			if p.options.MaxShardSize > 0 && p.dataSize(sh.steps) > p.options.MaxShardSize {
				p.notes = append(p.notes, sh.display+" stays whole, since loaders look for no shards of it")
			}
			sh.name, p.shards = safetensorsName(sh.name), append(p.shards, sh)
		}
		if x != nil {
			p.indexes = append(p.indexes, x.renamed())
		}
	}
	return nil
}

// renamed returns the index for shards that keep their tensors.
func (x *index) renamed() *index {
	renamed := &index{name: safetensorsName(x.name), file: x.file, document: x.document, shards: map[string]string{}}
	for name, spelling := range x.shards {
		renamed.shards[safetensorsName(name)] = safetensorsName(spelling)
	}
	return renamed
}

// cut fills one shard after another. A weight and its scales stay together, and get a
// shard of their own if they are too large for one.
func (p *Plan) cut(whole *shard) (shards []*shard) {
	var filled int64
	var tooLarge []string
	for _, steps := range byWeight(whole.steps) {
		size := p.dataSize(steps)
		if len(shards) == 0 || filled > 0 && size > 0 && size > p.options.MaxShardSize-filled {
			shards, filled = append(shards, &shard{source: whole.source, metadata: whole.metadata}), 0
		}
		if size > p.options.MaxShardSize {
			tooLarge = append(tooLarge, steps[0].Name)
		}
		last := shards[len(shards)-1]
		last.steps, filled = append(last.steps, steps...), filled+size
	}
	if len(tooLarge) > 0 {
		p.notes = append(p.notes, "these tensors are larger than a shard may be, so each has its own: "+someOf(tooLarge))
	}
	if len(shards) <= 1 {
		return []*shard{whole}
	}
	return shards
}

// byWeight puts each quantized weight's steps together, and leaves any other alone.
func byWeight(steps []step) (groups [][]step) {
	place := map[*scheme.Weight]int{}
	for i, s := range steps {
		if at, ok := place[s.Weight]; ok {
			groups[at] = append(groups[at], s)
			continue
		}
		if s.Weight != nil {
			place[s.Weight] = len(groups)
		}
		groups = append(groups, steps[i:i+1:i+1])
	}
	return groups
}

func (p *Plan) dataSize(steps []step) (size int64) {
	for _, s := range steps {
		for _, r := range p.results(s) {
			size += r.size()
		}
	}
	return size
}

const blankIndex = `{
  "metadata": {
    "total_size": 0
  },
  "weight_map": {}
}
`

// renumber adds a network's new shards to the plan. As in transformers, one alone has no
// number and no index.
func (p *Plan) renumber(shards []*shard, old *index, names seriesNames) {
	p.shards = append(p.shards, shards...)
	if len(shards) == 1 {
		shards[0].name = names.stem + names.variant + safetensorsEnding
		if old != nil {
			p.skipped = append(p.skipped, Skipped{old.name, "one file needs no index"})
		}
		return
	}
	x := &index{name: names.stem + safetensorsEnding + ".index" + names.variant + ".json", file: shards[0].inputFile, shards: map[string]string{}}
	if old != nil {
		x.file, x.document = old.file, old.document
	} else {
		x.document, _ = jsonedit.Parse([]byte(blankIndex))
	}
	for i, sh := range shards {
		sh.name = numberedName(names.stem+names.variant, i, len(shards))
		x.shards[sh.name] = path.Base(sh.name)
	}
	p.indexes = append(p.indexes, x)
}

func numberedName(stem string, index, count int) string {
	return fmt.Sprintf("%s-%05d-of-%05d%s", stem, index+1, count, safetensorsEnding)
}

// seriesNames is what the names of a network's files are made of.
type seriesNames struct {
	stem          string // such as "unet/diffusion_pytorch_model"
	variant       string // such as ".fp16"
	loadsInShards bool
}

// loadedInShards matches the names for which transformers and Diffusers look for an index.
var loadedInShards = regexp.MustCompile(`^(model|diffusion_pytorch_model)(\.\w+)?$`)

// namesOf takes a network's first shard, and its index or nil.
func namesOf(first *shard, x *index, inFolder bool) seriesNames {
	if x != nil {
		name := safetensorsName(x.name)
		ending := indexName.FindStringSubmatch(name)
		return seriesNames{strings.TrimSuffix(name, ending[0]), ending[1], true}
	}
	name := safetensorsName(first.name)
	folder, stem := path.Dir(name), shardNumber.ReplaceAllString(stemOf(name), "")
	switch known := loadedInShards.FindStringSubmatch(stem); {
	case known != nil:
		return seriesNames{path.Join(folder, known[1]), known[2], true}
	case !inFolder:
		return seriesNames{"model", "", true}
	}
	return seriesNames{stem: path.Join(folder, stem)}
}

// checkNames refuses an output in which two files would take one name.
func (p *Plan) checkNames() error {
	seen := map[string]bool{}
	for _, name := range p.fileNames() {
		if seen[name] {
			return fmt.Errorf("%s: two of its files would become %s: remove the one that is out of date", p.input.name(), name)
		}
		seen[name] = true
	}
	return nil
}
