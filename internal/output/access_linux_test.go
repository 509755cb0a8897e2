package output

import (
	"encoding/binary"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

type modes map[string]fs.FileMode

func (m modes) set(t *testing.T) {
	for name, mode := range m {
		require.NoError(t, os.Chmod(name, mode))
	}
}

func (m modes) check(t *testing.T) {
	t.Helper()
	for name, want := range m {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, want.String(), (info.Mode() &^ fs.ModeDir).String(), name)
	}
}

func setUmask(t *testing.T, mask int) {
	before := syscall.Umask(mask)
	t.Cleanup(func() { syscall.Umask(before) })
}

// stranger is the number of another user, and of another group.
const stranger = 4321

func giveAway(t *testing.T, owner, group int, names ...string) {
	for _, name := range names {
		if err := os.Chown(name, owner, group); err != nil {
			t.Skip("only root can give a file away:", err)
		}
	}
}

func TestNewOutputFollowsTheUmask(t *testing.T) {
	inFolder(t)
	setUmask(t, 0o027)
	require.NoError(t, writeFile(t.Context(), "file", Options{}))
	require.NoError(t, writeFolder(t.Context(), "folder", Options{}))
	modes{"file": 0o640, "folder": 0o750, "folder/sub/a": 0o640}.check(t)
}

func TestReplacedOutputKeepsItsMode(t *testing.T) {
	setUmask(t, 0o022)
	for _, want := range []modes{
		{"file": 0o600, "folder": 0o700, "folder/sub": 0o711, "folder/sub/a": 0o600},
		{"file": 0o666, "folder": 0o775 | fs.ModeSetgid, "folder/sub": 0o700, "folder/sub/a": 0o755},
		{"file": 0o440, "folder": 0o755, "folder/sub": 0o750, "folder/sub/a": 0o400},
	} {
		inFolder(t, "file", "folder/sub/a")
		want.set(t)
		require.NoError(t, writeFile(t.Context(), "file", Options{Force: true}))
		require.NoError(t, writeFolder(t.Context(), "folder", Options{Force: true}))
		want.check(t)
		require.NoError(t, writeIn(t.Context(), "folder", Options{Force: true}))
		want.check(t)
	}
}

func TestTemporaryIsNoMoreOpenThanTheOutput(t *testing.T) {
	inFolder(t, "file", "folder/sub/a")
	setUmask(t, 0)
	modes{"folder": 0o700}.set(t)
	for name, o := range map[string]Options{"file": {Force: true}, "new": {Source: "file"}} {
		f, err := Create(t.Context(), name, o)
		require.NoError(t, err)
		modes{f.temporary: 0o600}.check(t)
		f.Discard()
	}
	for name, o := range map[string]Options{"folder": {Force: true}, "new": {Source: "folder"}} {
		folder, err := CreateFolder(name, []string{"sub/a"}, o)
		require.NoError(t, err)
		f, err := folder.Create("sub/a")
		require.NoError(t, err)
		modes{folder.temporary: 0o700, f.temporary: 0o600}.check(t)
		f.Discard()
		folder.Discard()
	}
}

func TestOutputClosedMeanwhileStaysClosed(t *testing.T) {
	inFolder(t, "file")
	modes{"file": 0o644}.set(t)
	f, err := Create(t.Context(), "file", Options{Force: true})
	modes{"file": 0o600}.set(t)
	require.NoError(t, writeNew(t.Context(), f, err))
	modes{"file": 0o600}.check(t)
}

func TestNewOutputFollowsItsSource(t *testing.T) {
	setUmask(t, 0o022)
	for _, c := range []struct{ source, converted, copied, sourceFolder, folder fs.FileMode }{
		{0o600, 0o600, 0o600, 0o700, 0o700},
		{0o640, 0o640, 0o640, 0o750, 0o750},
		{0o755, 0o644, 0o755, 0o711, 0o700},
		{0o444, 0o644, 0o644, 0o755, 0o755},
		{0o777 | fs.ModeSetuid, 0o644, 0o755, 0o777, 0o755},
	} {
		inFolder(t, "in/sub/a")
		modes{"in": c.sourceFolder, "in/sub": c.sourceFolder, "in/sub/a": c.source}.set(t)
		require.NoError(t, writeFile(t.Context(), "file", Options{Source: "in/sub/a"}))
		require.NoError(t, writeFolder(t.Context(), "whole", Options{Source: "in"}))
		require.NoError(t, writeIn(t.Context(), "above/shared", Options{Source: "in"}))
		modes{"file": c.converted, "above": 0o755}.check(t)
		for _, out := range []string{"whole", "above/shared"} {
			modes{out: c.folder, out + "/sub": c.folder, out + "/sub/a": c.copied}.check(t)
		}
	}
}

func TestRightsOfTheSourcesGroupGoToNoOtherGroup(t *testing.T) {
	inFolder(t, "in/sub/a")
	setUmask(t, 0o022)
	giveAway(t, unchanged, stranger, "in", "in/sub/a")
	modes{"in": 0o750, "in/sub/a": 0o640}.set(t)
	require.NoError(t, writeFile(t.Context(), "file", Options{Source: "in/sub/a"}))
	require.NoError(t, writeFolder(t.Context(), "folder", Options{Source: "in"}))
	modes{"file": 0o600, "folder": 0o700, "folder/sub/a": 0o600}.check(t)
	assert.Len(t, contents(t), 3)
}

func TestReplacedOutputKeepsItsOwnerAndGroup(t *testing.T) {
	inFolder(t, "file", "folder/sub/a")
	names := []string{"file", "folder", "folder/sub", "folder/sub/a"}
	giveAway(t, stranger, stranger+1, names...)
	require.NoError(t, writeFile(t.Context(), "file", Options{Force: true}))
	require.NoError(t, writeFolder(t.Context(), "folder", Options{Force: true}))
	for _, name := range names {
		a := accessOf(name)
		assert.Equal(t, []int{stranger, stranger + 1}, []int{a.owner, a.group}, name)
	}
}

func TestStrangersFileInASharedFolderHasNoSay(t *testing.T) {
	inFolder(t, "tmp/out", "in")
	giveAway(t, stranger, stranger, "tmp/out")
	modes{"tmp": 0o777 | fs.ModeSticky, "tmp/out": 0o666}.set(t)
	require.NoError(t, writeFile(t.Context(), "tmp/out", Options{Force: true, Source: "in"}))
	modes{"tmp/out": 0o600}.check(t)
	assert.Equal(t, os.Geteuid(), accessOf("tmp/out").owner)
}

func TestGroupThatCannotBeKeptGetsNoMoreThanAll(t *testing.T) {
	for before, after := range map[fs.FileMode]fs.FileMode{0o640: 0o600, 0o664: 0o644, 0o604: 0o600} {
		assert.Equal(t, after, access{mode: before}.withoutGroup().mode)
	}
	assert.Equal(t, fs.FileMode(0o600), access{mode: 0o644, acl: acl{accessACL: {1}}}.withoutGroup().mode)
}

// letStrangerRead sets an ACL that opens name to one more user, and not to its group.
func letStrangerRead(t *testing.T, name, attribute string) {
	const owner, user, group, mask, other, noID = 0x01, 0x02, 0x04, 0x10, 0x20, 0xffffffff
	list, err := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Rights uint16
		ID          uint32
	}{{owner, 6, noID}, {user, 4, stranger}, {group, 0, noID}, {mask, 4, noID}, {other, 0, noID}})
	require.NoError(t, err)
	if err := unix.Setxattr(name, attribute, list, 0); err != nil {
		t.Skip("the file system has no ACLs:", err)
	}
}

func TestAccessControlLists(t *testing.T) {
	inFolder(t, "listed", "team/plain", "team/listed")
	setUmask(t, 0o022)
	letStrangerRead(t, "listed", accessACL)
	letStrangerRead(t, "team/listed", accessACL)
	letStrangerRead(t, "team", defaultACL)
	modes{"team/plain": 0o640}.set(t)
	list := readACL("listed")
	require.NotEmpty(t, list)

	for _, c := range []struct {
		why, name string
		options   Options
		mode      fs.FileMode
		acl       acl
	}{
		{"a list is kept", "listed", Options{Force: true}, 0o640, list},
		{"the folder's list is not added", "team/plain", Options{Force: true}, 0o640, acl{}},
		{"the mask does not become the group's rights", "new", Options{Source: "listed"}, 0o600, acl{}},
		{"a folder with the same list stays shared", "team/new", Options{Source: "team/listed"}, 0o640, list},
	} {
		require.NoError(t, writeFile(t.Context(), c.name, c.options))
		modes{c.name: c.mode}.check(t)
		assert.Equal(t, c.acl, readACL(c.name), c.why)
	}
}
