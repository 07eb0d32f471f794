package finding

// pageWords name the page's own fields, where those for HTTP name a parameter or a document.
var pageWords = map[Action]string{
	Allow:            "accept it by entering % under Allow",
	RunPatch:         "copy or download the patched release",
	WriteProfile:     "write a profile with that toleration under Profile",
	PatchWithProfile: "",
	RemovePatch:      "take the patch back with the farrier command",
	NameProfile:      "choose minimal under Profile to keep it, or default to switch it off",
	SupplyProfile:    "paste it under Profile",
	Repin:            "review the change, then choose Your own under Profile to pin it anew",
	SupplyFile:       "paste it under Release, after a line of ---",
	GiveRelease:      "paste the release itself, not its values",
	IgnoreValuesFrom: "tick Ignore valuesFrom to write it all the same",
	GiveChartVersion: "fill in Chart version",
	GiveFluxVersion:  "fill in Flux version",
	DeclareAdmission: "tick Pod admission runs, if it does",
}

func (a Action) words(reader Reader) string {
	if reader != Page {
		return words[a][reader]
	}
	if text, own := pageWords[a]; own {
		return text
	}
	return words[a][HTTP]
}
