package store

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	expiring "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
)

// Freshness says how recent a release's ConfigMaps and Secrets must be.
type Freshness int

const (
	// Cached is as recent as the watch. An object is read once for each change.
	Cached Freshness = iota
	// Live is read now. Watches lag each by its own amount, so only this sees a
	// commit's ConfigMap for certain once its release has been seen.
	Live
)

// content is a ConfigMap or a Secret.
type content struct {
	metav1.ObjectMeta
	data map[string][]byte
}

// valueCache watches only the names and versions of ConfigMaps and Secrets. It
// holds the content of those that a release has asked for, for an hour.
type valueCache struct {
	client kubernetes.Interface
	// versions is keyed by kind and namespace.
	versions map[id]cache.SharedIndexInformer
	contents *expiring.Expiring
	// forbidden has the informers that have been refused.
	forbidden sync.Map
}

func newValueCache(config Config, notify func(id)) (*valueCache, error) {
	client, err := metadata.NewForConfig(config.REST)
	if err != nil {
		return nil, err
	}
	c := &valueCache{client: config.Client, versions: map[id]cache.SharedIndexInformer{}, contents: expiring.NewExpiring()}
	for _, namespace := range config.Namespaces {
		for kind, resource := range map[string]string{secretKind: "secrets", configMapKind: "configmaps"} {
			informer := metadatainformer.NewFilteredMetadataInformer(client, corev1.SchemeGroupVersion.WithResource(resource), namespace, 0, nil, nil).Informer()
			_, err := informer.AddEventHandler(onChange(kind, notify))
			onError := informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
				if cache.DefaultWatchErrorHandler(ctx, r, err); apierrors.IsForbidden(err) {
					c.forbidden.Store(informer, true)
				}
			})
			if err := errors.Join(err, onError, informer.SetTransform(keepVersion)); err != nil {
				return nil, err
			}
			c.versions[id{kind: kind, namespace: namespace}] = informer
		}
	}
	return c, nil
}

// keepVersion drops annotations too, since kubectl copies a Secret's data into one.
func keepVersion(object any) (any, error) {
	full := object.(*metav1.PartialObjectMetadata)
	return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Namespace: full.Namespace, Name: full.Name, ResourceVersion: full.ResourceVersion,
	}}, nil
}

// start does not wait for a namespace that is closed, as a deleted one is: its
// Role went with it. Only the releases in it should fail.
func (c *valueCache) start(ctx context.Context) {
	var synced []cache.InformerSynced
	for _, informer := range c.versions {
		go informer.RunWithContext(ctx)
		synced = append(synced, func() bool {
			_, forbidden := c.forbidden.Load(informer)
			return forbidden || informer.HasSynced()
		})
	}
	cache.WaitForCacheSync(ctx.Done(), synced...)
}

// version is empty for an object that does not exist.
func (c *valueCache) version(object id) string {
	informer := c.versions[id{kind: object.kind, namespace: object.namespace}]
	if informer == nil {
		return ""
	}
	if known, found, _ := informer.GetStore().GetByKey(object.key()); found {
		return known.(*metav1.PartialObjectMetadata).ResourceVersion
	}
	return ""
}

// get returns no data for an object that does not exist.
func (c *valueCache) get(ctx context.Context, object id, freshness Freshness) (*content, error) {
	// The name is the user's text, and not every text can go in a URL.
	if len(validation.IsDNS1123Subdomain(object.name)) > 0 {
		return &content{}, nil
	}
	if informer := c.versions[id{kind: object.kind, namespace: object.namespace}]; informer != nil && !informer.HasSynced() {
		return nil, errors.New("the service may not watch this namespace; upgrade Farrier's chart to put its Role back")
	}
	if freshness == Cached {
		version := c.version(object)
		if version == "" {
			return &content{}, nil
		}
		if held, ok := c.contents.Get(object); ok && held.(*content).ResourceVersion == version {
			return held.(*content), nil
		}
	}
	read, err := c.read(ctx, object)
	if apierrors.IsNotFound(err) {
		return &content{}, nil
	}
	if err != nil {
		return nil, err
	}
	read.ManagedFields = nil
	c.contents.Set(object, read, time.Hour)
	return read, nil
}

func (c *valueCache) read(ctx context.Context, object id) (*content, error) {
	if object.kind == secretKind {
		secret, err := c.client.CoreV1().Secrets(object.namespace).Get(ctx, object.name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return &content{secret.ObjectMeta, secret.Data}, nil
	}
	configMap, err := c.client.CoreV1().ConfigMaps(object.namespace).Get(ctx, object.name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	// Flux never reads binaryData.
	data := map[string][]byte{}
	for key, text := range configMap.Data {
		data[key] = []byte(text)
	}
	return &content{configMap.ObjectMeta, data}, nil
}
