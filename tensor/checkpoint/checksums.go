package checkpoint

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	checksumName = regexp.MustCompile(`(?i)(sha\d*|md5|b[23]|blake\w*|crc\w*|check|hash)[-_]?sums?(\.(txt|json|csv|ya?ml))?$|^(checklist\.chk|hashes\.\w+)$|\.(sha\d+|md5|sfv|sig|asc)(\.txt)?$`)
	// A list of checksums gives a file as one of these words, or as several if its
	// name has spaces.
	nameWord = regexp.MustCompile(`[^\s*()"'/\\]+`)
)

// modelSignature signs all files of its folder, whose names it holds encoded.
const modelSignature = "model.sig"

func lastWord(name string) string {
	words := nameWord.FindAllString(name, -1)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// readChecksums returns the last word in the name of each file that f may vouch
// for, or nil if f is no checksum or signature.
func readChecksums(f *inputFile) ([]string, error) {
	if !checksumName.MatchString(path.Base(f.name)) || f.size > MaxJSONSize {
		return nil, nil
	}
	text, err := f.readAll()
	// model.safetensors.sha256 need not repeat the name.
	return append(nameWord.FindAllString(string(text), -1), lastWord(strings.TrimSuffix(f.name, path.Ext(f.name)))), err
}

// dropStaleChecksums leaves out the files that vouch for one that the plan rewrites
// or leaves out.
func (p *Plan) dropStaleChecksums() {
	changed := map[string]bool{}
	for _, s := range p.input.sources {
		changed[lastWord(s.name)] = true
	}
	for _, x := range p.input.indexes {
		changed[lastWord(x.name)] = true
	}
	for _, skipped := range p.skipped {
		changed[lastWord(skipped.Name)] = true
	}
	for _, file := range p.files {
		changed[lastWord(file.name)] = changed[lastWord(file.name)] || file.write != nil
	}
	p.files = slices.DeleteFunc(p.files, func(file companion) bool {
		stale := path.Base(file.name) == modelSignature ||
			slices.ContainsFunc(p.input.checksums[file.name], func(word string) bool { return changed[word] })
		if stale {
			p.skipped = append(p.skipped, Skipped{file.name, "it holds checksums of files that change"})
			changed[lastWord(file.name)] = true // its own signature comes later by name
		}
		return stale
	})
}
