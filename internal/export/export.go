// Package export writes the site and the read API as files for a static host.
package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"example.com/hubd"
	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/export/folder"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/site"
)

// Options says where an export goes.
type Options struct {
	Out string
	// BaseURL is where readers will find it, if that is known.
	BaseURL string
	// Spare is a path that makes the next export faster; see [folder.Open].
	Spare string
}

type exporter struct {
	catalog *catalog.Catalog
	view    *catalog.View // one for the whole export, so that its links hold
	pages   *site.Static
	api     apiClient
	// edition stands for what every file depends on.
	edition string
}

// Write replaces the export in a folder with one of what c shows.
func Write(ctx context.Context, c *catalog.Catalog, options Options) (report folder.Report, err error) {
	e := &exporter{catalog: c, view: c.View()}
	if e.pages, err = site.NewStatic(c, site.Options{BaseURL: options.BaseURL, OpenAPI: hubd.OpenAPI}); err != nil {
		return report, err
	}
	program, err := hashOfProgram()
	if err != nil {
		return report, err
	}
	e.api, e.edition = newAPIClient(c), fmt.Sprint(program, e.pages.BaseURL())
	out, err := folder.Open(options.Out, options.Spare)
	if err != nil {
		return report, err
	}
	defer out.Close()
	return out.Replace(func(j *folder.Job) error { return e.writeAll(ctx, j) })
}

func hashOfProgram() (uint64, error) {
	path, err := os.Executable()
	if err != nil {
		return 0, err
	}
	program, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer program.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, program)
	return hash.Sum64(), err
}

// once runs work unless it has been done, now or by the last export, for the same inputs.
func (e *exporter) once(j *folder.Job, inputs []any, work func(*folder.Job) (string, error)) (string, error) {
	text, err := json.Marshal(append(inputs, e.edition))
	if err != nil {
		return "", err
	}
	return j.Once(model.DigestOf(text).Hex()[:24], work)
}

// step is once for work that has no result.
func (e *exporter) step(j *folder.Job, inputs []any, work func(*folder.Job) error) error {
	_, err := e.once(j, inputs, func(j *folder.Job) (string, error) { return "", work(j) })
	return err
}

func (e *exporter) writeAll(ctx context.Context, j *folder.Job) error {
	for _, operator := range e.view.Operators() {
		if operator.Icon == "" {
			continue
		}
		path, err := e.once(j, []any{"icon", operator.Icon}, func(j *folder.Job) (string, error) { return e.pages.WriteIcon(ctx, j.Put, operator.Icon) })
		if err != nil {
			return err
		}
		e.pages.UseIcon(operator.Icon, path)
	}
	if err := e.writeLists(ctx, j); err != nil {
		return err
	}
	if err := e.pages.WriteHub(ctx, j.Put, e.view); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0) + 1) // one may be waiting for the database
	for _, p := range e.view.LargestFirst() { // or the last one would run alone
		group.Go(func() error {
			if err := e.writePackage(ctx, j, p); err != nil {
				return fmt.Errorf("export %s: %w", p.Ref, err)
			}
			return nil
		})
	}
	return group.Wait()
}
