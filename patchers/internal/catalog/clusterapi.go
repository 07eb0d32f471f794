package catalog

// DrainRuleAPI is a version of Cluster API's group that has the MachineDrainRule.
type DrainRuleAPI struct {
	Version string
	// From is the first release of Cluster API to serve the rule in it, and Rancher the first to ship such a release.
	From, Rancher Version
}

// DrainRuleAPIs has the newest first. Cluster API deprecates v1beta1 from 1.11, and plans to drop it in 1.16.
var DrainRuleAPIs = []DrainRuleAPI{
	{"v1beta2", Version{Major: 1, Minor: 11}, Version{Major: 2, Minor: 14}},
	{"v1beta1", Version{Major: 1, Minor: 9}, Version{Major: 2, Minor: 11}},
}
