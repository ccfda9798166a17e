package agent

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

func (r *repository) connectBucket() (*minio.Client, error) {
	authorities, err := os.ReadFile(r.env["SSL_CERT_FILE"])
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authorities)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ResponseHeaderTimeout: 30 * time.Second}
	options := &minio.Options{
		Creds:  credentials.NewStaticV4(r.env["AWS_ACCESS_KEY_ID"], r.env["AWS_SECRET_ACCESS_KEY"], r.env["AWS_SESSION_TOKEN"]),
		Secure: true, Region: r.bucket.Region, Transport: transport, BucketLookup: minio.BucketLookupDNS, MaxRetries: 3,
	}
	if tokenFile := r.env["AWS_WEB_IDENTITY_TOKEN_FILE"]; tokenFile != "" {
		options.Creds = credentials.New(&credentials.IAM{Region: r.bucket.Region})
	}
	if r.bucket.PathStyle {
		options.BucketLookup = minio.BucketLookupPath
	}
	return minio.New(r.bucket.Host, options)
}

func (r *repository) getKeyPrefix() string { return strings.Trim(r.bucket.Path, "/") + "/" }

// listObjects returns what is below the repository's path, or only the first of that.
func (r *repository) listObjects(ctx context.Context, client *minio.Client, onlyFirst bool) (objects []minio.ObjectInfo, err error) {
	options := minio.ListObjectsOptions{Prefix: r.getKeyPrefix(), Recursive: true}
	for object := range client.ListObjectsIter(ctx, r.bucket.Name, options) {
		if err = object.Err; err != nil {
			break
		}
		if objects = append(objects, minio.ObjectInfo{Key: object.Key, Size: object.Size}); onlyFirst {
			break
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, newReasonError(v1.ReasonRepositoryUnreadable, "cannot read the bucket %s: %v", r.bucket.Name, err)
	}
	return objects, nil
}

// checkBucket returns why the repository's bucket, if it has one, cannot be read. restic would retry for 15 minutes, and would
// create a bucket whose name is mistyped.
func (r *repository) checkBucket(ctx context.Context) error {
	if r.bucket == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	client, err := r.connectBucket()
	if err == nil {
		_, err = r.listObjects(ctx, client, true)
	}
	return err
}

// purge deletes objects itself, as restic cannot delete a repository.
func (r *repository) purge(ctx context.Context, task agentapi.Purge) (result agentapi.Result, err error) {
	if r.bucket == nil {
		return result, errors.New("only a bucket can be purged")
	}
	client, err := r.connectBucket()
	if err != nil {
		return result, err
	}
	objects, err := r.listObjects(ctx, client, false)
	if err != nil {
		return result, err
	}
	byRepository := map[string][]minio.ObjectInfo{}
	for _, object := range objects {
		name, _, _ := strings.Cut(strings.TrimPrefix(object.Key, r.getKeyPrefix()), "/")
		if task.Volume == "" || name == task.Volume {
			byRepository[name] = append(byRepository[name], object)
		}
	}
	for name, objects := range byRepository {
		isOwn, err := r.hasOnlyLineage(ctx, name, task.Lineage)
		if err == nil && isOwn && task.Delete {
			err = r.removeObjects(ctx, client, objects)
		}
		if err != nil {
			return result, err
		}
		if !isOwn {
			result.KeptCount++
			continue
		}
		for _, object := range objects {
			result.ByteCount += object.Size
		}
	}
	return result, nil
}

// hasOnlyLineage reads the repository in a directory below the bucket's path.
func (r *repository) hasOnlyLineage(ctx context.Context, directory, lineage string) (bool, error) {
	bucket := *r.bucket
	bucket.Path = path.Join(bucket.Path, directory)
	child, err := openRepository(r.dirs, &bucket)
	if err != nil {
		return false, err
	}
	list, err := child.listSnapshots(ctx)
	if errors.Is(err, errNoRepository) || errors.Is(err, errWrongPassphrase) {
		return false, nil
	}
	return len(list.SelectLineage(lineage)) == len(list), err
}

// removeObjects removes the files that open a repository last, so that a purge which is interrupted can be repeated.
func (r *repository) removeObjects(ctx context.Context, client *minio.Client, objects []minio.ObjectInfo) error {
	var batches [2][]minio.ObjectInfo
	for _, object := range objects {
		if path.Base(object.Key) == "config" || path.Base(path.Dir(object.Key)) == "keys" {
			batches[1] = append(batches[1], object)
		} else {
			batches[0] = append(batches[0], object)
		}
	}
	for _, batch := range batches {
		results, err := client.RemoveObjectsWithIter(ctx, r.bucket.Name, slices.Values(batch), minio.RemoveObjectsOptions{})
		if err != nil {
			return err
		}
		for result := range results {
			if result.Err != nil {
				return fmt.Errorf("deleting %s: %w", result.ObjectName, result.Err)
			}
		}
	}
	return ctx.Err()
}
