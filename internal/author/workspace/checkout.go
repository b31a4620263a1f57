package workspace

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// NextVersion stands for the version of a tag that is yet to be pushed.
const NextVersion = "0.0.0-unreleased"

// A Checkout is a git work tree. It is only read, with the user's own git settings.
type Checkout struct {
	root   string
	origin string
	files  map[string]bool // committed or not, but not ignored
	blobs  blobReader
}

// findCheckout returns the checkout that holds dir, and dir's path within it.
func findCheckout(ctx context.Context, dir string) (c *Checkout, within string, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, "", err
	}
	root := dir
	for ; !exists(filepath.Join(root, ".git")); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return nil, "", nil
		}
	}
	if within, err = filepath.Rel(root, dir); err != nil {
		return nil, "", err
	}
	c = &Checkout{root: root, files: map[string]bool{}}
	c.blobs.cmd = c.command(ctx, "cat-file", "--batch")
	names, err := c.git(ctx, "\x00", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, "", err
	}
	ignored := within != "."
	for _, name := range names {
		c.files[name], ignored = true, ignored && !strings.HasPrefix(name, within+"/")
	}
	if ignored {
		return nil, "", nil
	}
	origin, err := c.git(ctx, "\n", "config", "--default=", "--get", "remote.origin.url")
	c.origin = strings.Join(origin, "")
	return c, within, err
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func (c *Checkout) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = c.root, append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	return cmd
}

// git returns a command's output, cut at each separator.
func (c *Checkout) git(ctx context.Context, separator string, args ...string) ([]string, error) {
	var complaint bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s in %s: %w: %s", args[0], c.root, err, model.OneLine(complaint.String(), 400))
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return string(r) == separator }), nil
}

// Tags returns the checkout's tags.
func (c *Checkout) Tags(ctx context.Context) (*tree.Tags, error) {
	names, err := c.git(ctx, "\n", "for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags")
	return &tree.Tags{Names: names, Open: c.openTags}, err
}

// TagsAtHead returns the tags on the commit that is checked out.
func (c *Checkout) TagsAtHead(ctx context.Context) []string {
	names, _ := c.git(ctx, "\n", "for-each-ref", "--points-at=HEAD", "--format=%(refname:lstrip=2)", "refs/tags") // fails before the first commit
	return names
}

func (c *Checkout) openTags(ctx context.Context, names []string) ([]*tree.Tree, error) {
	trees := make([]*tree.Tree, len(names))
	for i, name := range names {
		entries, err := c.git(ctx, "\x00", "ls-tree", "-r", "-z", "refs/tags/"+name)
		if err != nil {
			return nil, err
		}
		var files []tree.File
		for _, entry := range entries {
			if mode, blob, _ := strings.Cut(entry, " blob "); mode == "100644" || mode == "100755" {
				id, file, _ := strings.Cut(blob, "\t")
				files = append(files, tree.File{Path: file, ID: id})
			}
		}
		trees[i] = tree.New(files, c.blobs.read)
	}
	return trees, nil
}

// TagsOn returns made-up tags that all hold t, to show what tagging it would publish.
func TagsOn(t *tree.Tree, names ...string) *tree.Tags {
	return &tree.Tags{Names: names, Open: func(_ context.Context, wanted []string) ([]*tree.Tree, error) {
		trees := make([]*tree.Tree, len(wanted))
		for i := range trees {
			trees[i] = t
		}
		return trees, nil
	}}
}

var scpAddress = regexp.MustCompile(`^[^@/]+@([^:/]+):/?(.+)$`)

// WebAddress returns where the remote called origin is likely to be browsed,
// without credentials, or "".
func (c *Checkout) WebAddress() string {
	u, err := url.Parse(scpAddress.ReplaceAllString(c.origin, "ssh://$1/$2"))
	if err != nil || u.Host == "" {
		return ""
	}
	web := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")}
	if !model.IsWebURL(u.String()) {
		web.Scheme, web.Host = "https", u.Hostname()
	}
	return web.String()
}
