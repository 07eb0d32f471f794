package server

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/page"
)

type profileList struct {
	Profiles []schemas.Pin `json:"profiles"`
}

// listProfiles keeps the order of look-up: of two with one name, the first counts.
func (s *service) listProfiles(http.ResponseWriter, *http.Request) (reply, error) {
	var list profileList
	for _, profile := range slices.Concat(s.Profiles(), schemas.BuiltInProfiles()) {
		if pin := profile.Pin(); !slices.Contains(list.Profiles, pin) {
			list.Profiles = append(list.Profiles, pin)
		}
	}
	return jsonReply(http.StatusOK, list)
}

func (s *service) showProfile(_ http.ResponseWriter, r *http.Request) (reply, error) {
	format, err := negotiate(r, mediaJSON, mediaYAML)
	if err != nil {
		return reply{}, err
	}
	found, err := manifests.FindProfile(s.Profiles(), pathName(r))
	if err != nil {
		return reply{}, refuse(http.StatusNotFound, "%v", err)
	}
	// A cluster's annotations, and the releases in the status, are not the caller's to see.
	profile := schemas.PatchProfile{Spec: found.Spec}
	profile.APIVersion, profile.Kind, profile.Name = schemas.APIVersion, schemas.ProfileKind, found.Name
	if format == mediaJSON {
		return jsonReply(http.StatusOK, profile)
	}
	text, err := yaml.Marshal(profile)
	return reply{http.StatusOK, mediaYAML, text}, err
}

func showSchema(_ http.ResponseWriter, r *http.Request) (reply, error) {
	text, known := schemas.JSON(pathName(r))
	if !known {
		names := strings.Join(schemas.Names(), ", ")
		return reply{}, refuse(http.StatusNotFound, "no schema is named %.200q; use one of %s", pathName(r), names)
	}
	return reply{http.StatusOK, mediaSchema, text}, nil
}

func (s *service) showOpenAPI(http.ResponseWriter, *http.Request) (reply, error) {
	document, err := s.openAPI()
	return reply{http.StatusOK, mediaJSON, document}, err
}

func showPage(http.ResponseWriter, *http.Request) (reply, error) {
	content, mediaType, _ := page.File(page.Index)
	return reply{http.StatusOK, mediaType, content}, nil
}

func showAsset(w http.ResponseWriter, r *http.Request) (reply, error) {
	content, mediaType, found := page.File(pathName(r))
	if !found {
		return notFound(w, r)
	}
	return reply{http.StatusOK, mediaType, content}, nil
}

// pathName is the route's {name}, which chi leaves escaped.
func pathName(r *http.Request) string {
	name := chi.URLParam(r, "name")
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}
