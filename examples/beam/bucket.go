package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"strings"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/gcsblob"
	_ "gocloud.dev/blob/s3blob"
)

func isBucket(place string) bool { return strings.Contains(place, "://") }

// bucket is a folder in object storage, as a file system that checkpoint.OpenFS reads.
type bucket struct {
	*blob.Bucket
	ctx context.Context // fs.FS passes none
}

// openBucket takes the likes of gs://bucket/folder and s3://bucket/folder.
func openBucket(ctx context.Context, address string) (*bucket, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	folder := ""
	if parsed.Scheme != "file" {
		folder, parsed.Path = strings.Trim(parsed.Path, "/"), ""
	}
	opened, err := blob.OpenBucket(ctx, parsed.String())
	if err != nil {
		return nil, err
	}
	if folder != "" {
		opened = blob.PrefixedBucket(opened, folder+"/")
	}
	opened.SetIOFSCallback(func() (context.Context, *blob.ReaderOptions) { return ctx, nil })
	return &bucket{opened, ctx}, nil
}

// Open adds reading at an offset to the bucket's own files.
func (b *bucket) Open(name string) (fs.File, error) {
	file, err := b.Bucket.Open(name)
	if _, isFolder := file.(fs.ReadDirFile); isFolder || err != nil {
		return file, err
	}
	return object{file, b, name}, nil
}

type object struct {
	fs.File
	bucket *bucket
	name   string
}

// ReadAt is one request for a range.
func (o object) ReadAt(p []byte, offset int64) (int, error) {
	r, err := o.bucket.NewRangeReader(o.bucket.ctx, o.name, offset, int64(len(p)), nil)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	return io.ReadFull(r, p)
}

// upload makes an object of what write gives, whole or not at all.
func (b *bucket) upload(ctx context.Context, name string, write func(context.Context, string, io.Writer) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	w, err := b.NewWriter(ctx, name, &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return err
	}
	if err := write(ctx, name, w); err != nil {
		abort()
		_ = w.Close() // which only repeats that
		return err
	}
	return w.Close()
}

func (b *bucket) isEmpty() (bool, error) {
	_, err := b.List(nil).Next(b.ctx)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return false, err
}
