package checkpoint

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

func (p *Plan) merges() bool { return p.input.isFolder && !p.isFolder }

// merge makes one file of a folder's one network.
func (p *Plan) merge(d *decider) error {
	networks := p.networks()
	if len(networks) > 1 {
		names := make([]string, len(networks))
		for i, shards := range networks {
			names[i] = shards[0].network
		}
		return fmt.Errorf("%s: holds %d models (%s), which one file would mix: %w", p.input.name(), len(names), someOf(names), advice.PickModel)
	}
	sh, err := p.join(networks[0])
	if err != nil {
		return err
	}
	if err := p.reviseShard(sh, d); err != nil {
		return err
	}
	if d.goal == Quantize && sh.model.Config.Exists() {
		return fmt.Errorf("%s: loaders learn of the new scales from config.json, for which one file has no place: %w", p.input.name(), advice.OneShard)
	}
	if err := checkReadsAlone(sh); err != nil {
		return err
	}
	sh.name, p.shards = filepath.Base(p.out), []*shard{sh}
	for _, file := range slices.Concat(p.input.twins, p.input.others) {
		p.skipped = append(p.skipped, Skipped{file.name, "a single file has no place for it"})
	}
	return nil
}

// join returns one shard with the steps and the metadata of a network's shards.
func (p *Plan) join(shards []*shard) (*shard, error) {
	if len(shards) == 1 {
		return shards[0], nil
	}
	joined := &shard{source: shards[0].source, isRegrouped: true}
	differing := map[string]bool{}
	for _, sh := range shards {
		joined.steps = append(joined.steps, sh.steps...)
		if joined.metadata == nil && sh.metadata != nil {
			joined.metadata = map[string]string{}
		}
		for key, value := range sh.metadata {
			if earlier, ok := joined.metadata[key]; ok && earlier != value {
				differing[key] = true
			}
			joined.metadata[key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(differing)) {
		if key == "config" || strings.Contains(key, "quant") {
			return nil, fmt.Errorf("%s: the shards differ in the metadata %q, which says what their tensors mean: leave them as they are cut",
				p.input.display(joined.network), key)
		}
		delete(joined.metadata, key)
		p.notes = append(p.notes, fmt.Sprintf("the metadata %q is left out, since the shards differ in it", key))
	}
	return joined, nil
}

// checkReadsAlone refuses a file whose quantized weights would mean something else, or
// nothing certain, without the configs that lay beside them.
func checkReadsAlone(sh *shard) error {
	var quantized, parts []*scheme.Part
	for _, s := range sh.steps {
		if s.action == Drop || s.action == Dequantize || s.action == Quantize {
			continue
		}
		parts = append(parts, &scheme.Part{Stored: s.Stored})
		if s.Role == scheme.Quantized && s.Refusal == nil {
			quantized = append(quantized, s.Part)
		}
	}
	if len(quantized) == 0 {
		return nil
	}
	alone := scheme.Model{Parts: parts, Shards: []scheme.Shard{{Parts: parts, Metadata: sh.metadata}}, Config: &scheme.Config{}, Declared: sh.model.Declared}
	if err := alone.Recognise(context.Background()); err != nil {
		return err
	}
	for _, p := range quantized {
		// Both readings point to equal tensors in the same files, if they agree.
		if again := alone.Find(p.Name); again.Refusal != nil || !reflect.DeepEqual(again.Weight, p.Weight) {
			return p.Errorf("this %s weight cannot be read without the folder's config, which the output would lack: dequantize it, or %w",
				p.Weight.Scheme, advice.OneShard)
		}
	}
	return nil
}
