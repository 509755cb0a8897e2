package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// replace sets a variable until the test ends.
func replace[T any](t *testing.T, variable *T, value T) {
	before := *variable
	*variable = value
	t.Cleanup(func() { *variable = before })
}

// onEachFileSystem runs test as if on file systems that lack more and more calls.
func onEachFileSystem(t *testing.T, test func(*testing.T)) {
	lacking := func(_, _ string) error { return errors.ErrUnsupported }
	t.Run("this one", test)
	replace(t, &renameExclusive, lacking)
	t.Run("without an exclusive rename", test)
	replace(t, &hardLink, lacking)
	t.Run("without hard links too", test)
}

// commitAtOnce calls all commits together, and returns the one that succeeds.
func commitAtOnce(t *testing.T, commits []func() error) int {
	errs := make([]error, len(commits))
	start := make(chan struct{})
	var all sync.WaitGroup
	for i, commit := range commits {
		all.Go(func() {
			<-start
			errs[i] = commit()
		})
	}
	close(start)
	all.Wait()
	var winners []int
	for i, err := range errs {
		if err == nil {
			winners = append(winners, i)
		} else if !errors.Is(err, fs.ErrExist) && runtime.GOOS != "windows" { // which may say that the name is in use
			require.ErrorContains(t, err, "another run")
		}
	}
	require.Len(t, winners, 1)
	return winners[0]
}

const rivals = 4

// skipSyncs makes rounds quick, and brings the rivals closer together.
func skipSyncs(t *testing.T) (rounds int) {
	replace(t, &syncToDisk, func(*os.File) error { return nil })
	if testing.Short() {
		return 10
	}
	return 200
}

func TestOneOfSeveralRunsGetsAFile(t *testing.T) {
	rounds := skipSyncs(t)
	onEachFileSystem(t, func(t *testing.T) {
		inFolder(t)
		for range rounds {
			var commits []func() error
			for i := range rivals {
				f, err := Create(t.Context(), "out", Options{})
				require.NoError(t, err)
				_, err = f.Write([]byte(strconv.Itoa(i)))
				require.NoError(t, err)
				commits = append(commits, func() error { return f.Commit(t.Context()) })
			}
			winner := commitAtOnce(t, commits)
			require.Equal(t, map[string]string{"out": strconv.Itoa(winner)}, contents(t))
			require.NoError(t, os.Remove("out"))
		}
	})
}

func TestOneOfSeveralRunsGetsAFolder(t *testing.T) {
	inFolder(t)
	for round := range skipSyncs(t) {
		if round%2 == 1 {
			require.NoError(t, os.Mkdir("out", 0o777))
		}
		var commits []func() error
		for i := range rivals {
			folder, err := CreateFolder("out", []string{"a"}, Options{})
			require.NoError(t, err)
			f, err := folder.Create("a")
			require.NoError(t, err)
			_, err = f.Write([]byte(strconv.Itoa(i)))
			require.NoError(t, errors.Join(err, f.Commit(t.Context())))
			commits = append(commits, func() error { return folder.Commit(t.Context()) })
		}
		winner := commitAtOnce(t, commits)
		require.Equal(t, map[string]string{"out/a": strconv.Itoa(winner)}, contents(t))
		require.NoError(t, os.RemoveAll("out"))
	}
}

// The rival comes after the last look at the name, which a race seldom hits.
func TestNameTakenAtTheLastMoment(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T) {
		inFolder(t)
		rename := renameExclusive
		replace(t, &renameExclusive, func(from, to string) error {
			require.NoError(t, os.WriteFile(to, []byte("theirs"), 0o600))
			return rename(from, to)
		})
		assert.ErrorIs(t, writeFile(t.Context(), "out", Options{}), fs.ErrExist)
		assert.Equal(t, map[string]string{"out": "theirs"}, contents(t))
	})
}

func TestLockOfAKilledRunIsNamed(t *testing.T) {
	inFolder(t, "from", lockPath("OUT"))
	assert.ErrorContains(t, renameUnderLock("from", "out"), "remove "+lockPath("out"))
	assert.NoFileExists(t, "out")
}

// watchSyncs lists what is synced, and whether the file out had its name by then.
func watchSyncs(t *testing.T, out string) *[]string {
	here, err := Resolve(".")
	require.NoError(t, err)
	var synced []string
	replace(t, &syncToDisk, func(file *os.File) error {
		local, err := filepath.Rel(here, file.Name())
		require.NoError(t, err)
		parts := strings.Split(filepath.ToSlash(local), "/")
		for i, part := range parts {
			if IsTemporary(part) {
				parts[i] = "TEMP"
			}
		}
		when := "before: "
		if text, _ := os.ReadFile(out); string(text) == "new" {
			when = "after: "
		}
		synced = append(synced, when+strings.Join(parts, "/"))
		return file.Sync()
	})
	return &synced
}

func TestDataIsSyncedBeforeTheRenameAndTheNameAfter(t *testing.T) {
	for _, force := range []bool{false, true} {
		inFolder(t)
		if force {
			inFolder(t, "file", "folder/sub/a")
		}
		synced := watchSyncs(t, "file")
		require.NoError(t, writeFile(t.Context(), "file", Options{Force: force}))
		assert.Equal(t, []string{"before: TEMP", "after: ."}, *synced)

		synced = watchSyncs(t, "folder/sub/a")
		require.NoError(t, writeFolder(t.Context(), "folder", Options{Force: force}))
		assert.Equal(t, []string{"before: TEMP/sub/TEMP", "before: TEMP/sub", "before: TEMP", "after: ."}, *synced)

		synced = watchSyncs(t, "shared/sub/a")
		require.NoError(t, writeIn(t.Context(), "shared", Options{Force: force}))
		assert.Equal(t, []string{"before: .", "before: shared", "before: shared/sub/TEMP", "after: shared/sub"}, *synced)
	}
}

func TestFailedSyncLeavesTheEarlierFile(t *testing.T) {
	inFolder(t, "file")
	failure := errors.New("the disk failed")
	replace(t, &syncToDisk, func(*os.File) error { return failure })
	assert.ErrorIs(t, writeFile(t.Context(), "file", Options{Force: true}), failure)
	assert.Equal(t, map[string]string{"file": "old"}, contents(t))
}

func TestSyncReachesTheSystem(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a system that refuses to sync a pipe")
	}
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	defer w.Close()
	assert.ErrorContains(t, syncToDisk(w), "sync")
}
