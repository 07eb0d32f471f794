package store

import (
	schedulingv1 "k8s.io/api/scheduling/v1"
	informers "k8s.io/client-go/informers/scheduling/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/farrier-io/farrier/schemas"
)

// watchClasses takes a change of a PriorityClass for one of each profile that names it.
func (s *Store) watchClasses(client kubernetes.Interface) error {
	s.classes = informers.NewPriorityClassInformer(client, 0, nil)
	_, err := s.classes.AddEventHandler(onChange("PriorityClass", func(class id) {
		for _, profile := range s.Profiles() {
			if profile.Spec.PriorityClassName == class.name {
				s.notify(id{kind: schemas.ProfileKind, name: profile.Name})
			}
		}
	}))
	return err
}

// PriorityClasses lists the cluster's.
func (s *Store) PriorityClasses() []*schedulingv1.PriorityClass {
	return typed[*schedulingv1.PriorityClass](s.classes.GetStore().List())
}
