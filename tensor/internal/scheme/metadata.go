package scheme

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// configKeys are the keys of a file's metadata that hold JSON from a config.
var configKeys = []string{quantizationKey, "config"}

// embeddedConfig returns the config under one of configKeys, or nil. "config" may
// hold anything, so it counts only if it is JSON.
func embeddedConfig(metadata map[string]string, key string) *Config {
	text, ok := metadata[key]
	if !ok {
		return nil
	}
	if key == quantizationKey {
		text = `{"` + quantizationKey + `":` + text + `}`
	}
	c := ParseConfig("the metadata's "+key, []byte(text))
	if c.Unreadable != nil && key != quantizationKey {
		return nil
	}
	return c
}

// dataHash matches the keys under which trainers note a hash of a file's tensors.
var dataHash = regexp.MustCompile(`^(modelspec\.hash_\w+|sshs_\w+_hash)$`)

// Revise returns a copy of a shard's metadata in which edit has changed the
// configs, and which has no hash of the old tensors. removed lists the keys that
// went.
func Revise(metadata map[string]string, edit func(*Config) (*Edit, error)) (revised map[string]string, removed []string, err error) {
	revised = maps.Clone(metadata)
	maps.DeleteFunc(revised, func(key, _ string) bool { return dataHash.MatchString(key) })
	for _, key := range configKeys {
		config := embeddedConfig(metadata, key)
		if config == nil {
			continue
		}
		edited, err := edit(config)
		switch {
		case err != nil:
			return nil, nil, err
		case key != quantizationKey:
			revised[key] = string(edited.Bytes())
		case config.Unreadable != nil: // no weight depends on it, or that was refused
		case edited.Get(key).Exists():
			revised[key] = edited.Get(key).Raw
		default:
			delete(revised, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if _, ok := revised[key]; !ok {
			removed = append(removed, key)
		}
	}
	return revised, removed, nil
}

// Retype updates the type that a shard's metadata states, if it states one.
func Retype(metadata map[string]string, to codec.Format) {
	for _, key := range typeKeys {
		if stated, err := codec.ParseFormat(metadata[key]); err == nil && stated.IsFloat() && stated != to {
			metadata[key] = fmt.Sprint(to)
			if name := torchNames[to]; name != "" {
				metadata[key] = name
			}
		}
	}
}
