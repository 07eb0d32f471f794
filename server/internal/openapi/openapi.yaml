# openapi.go adds the version, and the schemas SchemaName, Report and PatchProfile with their parts.
openapi: 3.1.0
info:
  title: Farrier
  description: >-
    Shows what a profile makes of Rancher and Fleet HelmReleases. The service stores nothing, and reads no
    release from a cluster. Every failure other than an error finding is an RFC 9457 problem document.
servers:
  - url: .
security: []
paths:
  /v1/preview:
    post:
      operationId: preview
      summary: Patch a stream of releases, as farrier patch does
      parameters:
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/chartVersion"
        - $ref: "#/components/parameters/allow"
        - $ref: "#/components/parameters/fluxVersion"
        - $ref: "#/components/parameters/fluxFeatureGates"
        - $ref: "#/components/parameters/ignoreValuesFrom"
        - $ref: "#/components/parameters/clusters"
        - name: remove
          in: query
          description: Take back what an earlier patch did. It takes no profile.
          schema: {type: boolean, default: false}
      requestBody:
        $ref: "#/components/requestBodies/Stream"
      responses:
        "200":
          description: The report, the patched stream or a redacted diff, as Accept asks.
          headers:
            Farrier-Findings: {$ref: "#/components/headers/Findings"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
            application/yaml:
              schema: {type: string}
            text/x-diff:
              schema: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "406": {$ref: "#/components/responses/NotAcceptable"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/ErrorFinding"}
        "429": {$ref: "#/components/responses/Later"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/check:
    post:
      operationId: check
      summary: Judge a stream of releases as they stand, as farrier check does
      parameters:
        - name: taint
          in: query
          description: A taint that every node has, as KEY[=VALUE]:EFFECT. With neither taints nor nodes there are no verdicts.
          schema: {type: array, maxItems: 50, items: {type: string}}
        - name: admission
          in: query
          description: The cluster runs pod admission.
          schema: {type: boolean, default: false}
        - name: strict
          in: query
          description: Fail on warnings that are not allowed.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/chartVersion"
        - $ref: "#/components/parameters/allow"
        - $ref: "#/components/parameters/fluxVersion"
        - $ref: "#/components/parameters/fluxFeatureGates"
        - $ref: "#/components/parameters/ignoreValuesFrom"
        - $ref: "#/components/parameters/clusters"
      requestBody:
        required: true
        description: As for a preview. A form may also have the cluster's nodes.
        content:
          application/yaml:
            schema: {type: string}
          application/json:
            schema: {type: [object, array]}
          multipart/form-data:
            schema:
              type: object
              properties:
                manifests:
                  description: The documents. Fields of any name but profile and nodes are joined into one stream.
                  type: string
                profile:
                  description: One PatchProfile, to hold the releases against in this request alone.
                  type: string
                nodes:
                  description: The output of kubectl get nodes -o yaml.
                  type: string
      responses:
        "200":
          description: The check passes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "406": {$ref: "#/components/responses/NotAcceptable"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422":
          description: The check fails.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        "429": {$ref: "#/components/responses/Later"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/post-render:
    post:
      operationId: postRender
      summary: Patch the manifests that Helm has rendered, as farrier post-render does
      parameters:
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/chartVersion"
        - $ref: "#/components/parameters/allow"
        - name: chart
          in: query
          description: The chart, if the manifests do not show it.
          schema: {type: string, enum: [rancher, fleet, fleet-agent]}
      requestBody:
        $ref: "#/components/requestBodies/Stream"
      responses:
        "200":
          description: The patched manifests, or the report, as Accept asks.
          headers:
            Farrier-Findings: {$ref: "#/components/headers/Findings"}
          content:
            application/yaml:
              schema: {type: string}
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "406": {$ref: "#/components/responses/NotAcceptable"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/ErrorFinding"}
        "429": {$ref: "#/components/responses/Later"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/profiles:
    get:
      operationId: listProfiles
      summary: List the profiles and their digests
      responses:
        "200":
          description: The profiles, in the order in which a name is looked up.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ProfileList"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/profiles/{name}:
    get:
      operationId: getProfile
      summary: Get a profile
      parameters:
        - name: name
          in: path
          required: true
          description: NAME or NAME@sha256:HEX.
          schema: {type: string}
      responses:
        "200":
          description: The profile.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PatchProfile"}
            application/yaml:
              schema: {type: string}
        "404": {$ref: "#/components/responses/NotFound"}
        "406": {$ref: "#/components/responses/NotAcceptable"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/schemas/{name}:
    get:
      operationId: getSchema
      summary: Get a JSON Schema
      parameters:
        - name: name
          in: path
          required: true
          schema: {$ref: "#/components/schemas/SchemaName"}
      responses:
        "200":
          description: The schema, in draft 2020-12.
          content:
            application/schema+json:
              schema: {type: object, required: [$schema]}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: Get this document
      responses:
        "200":
          description: This document.
          content:
            application/json:
              schema: {type: object, required: [openapi]}
        default: {$ref: "#/components/responses/Problem"}
  /:
    get:
      operationId: getPage
      summary: Get the preview page
      responses:
        "200":
          description: The page.
          content:
            text/html:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: getHealth
      summary: Say whether the process answers
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: getReadiness
      summary: Say whether the caches are synced and the service is not stopping
      responses:
        "200": {$ref: "#/components/responses/Text"}
        "503": {$ref: "#/components/responses/Later"}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Get the Prometheus metrics
      responses:
        "200": {$ref: "#/components/responses/Text"}
components:
  parameters:
    profile:
      name: profile
      in: query
      description: The profile to apply, as NAME or NAME@sha256:HEX. Without one, a release's pin decides, or else default.
      schema: {type: string}
    allow:
      name: allow
      in: query
      description: Judgements to make warnings, as CODE or CODE:WORKLOAD, separated by commas.
      schema: {type: string}
    chartVersion:
      name: chartVersion
      in: query
      description: Use the rules of this exact chart version.
      schema: {type: string}
    fluxVersion:
      name: fluxVersion
      in: query
      description: The version of Flux, which decides whether hooks are post-rendered.
      schema: {type: string}
    fluxFeatureGates:
      name: fluxFeatureGates
      in: query
      description: The feature gates of helm-controller that are on, separated by commas.
      schema: {type: string}
    ignoreValuesFrom:
      name: ignoreValuesFrom
      in: query
      description: Write inline even where that may mask a Secret or an unread valuesFrom entry.
      schema: {type: boolean, default: false}
    clusters:
      name: clusters
      in: query
      description: Also take Rancher's and Fleet's Cluster objects. One with a pin always is.
      schema: {type: boolean, default: false}
  headers:
    Findings:
      description: With YAML or a diff, the codes of any findings, with commas between them.
      schema: {type: string}
  requestBodies:
    Stream:
      required: true
      description: YAML or JSON documents, of at most 4 MiB. Any Content-Type but multipart/form-data is read as it is.
      content:
        application/yaml:
          schema: {type: string}
        application/json:
          schema: {type: [object, array]}
        multipart/form-data:
          schema:
            type: object
            properties:
              manifests:
                description: The documents. Fields of any name but profile are joined into one stream.
                type: string
              profile:
                description: One PatchProfile, to apply in this request alone.
                type: string
  responses:
    Text:
      description: All is well.
      content:
        text/plain:
          schema: {type: string}
    ErrorFinding:
      description: The report holds an error. It is sent whatever Accept asks for.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Report"}
    Problem:
      description: Any other failure.
      content: &problem
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    BadRequest:
      description: The body does not parse, a parameter is wrong, or the profile is unknown.
      content: *problem
    NotFound:
      description: Nothing has that name.
      content: *problem
    NotAcceptable:
      description: Accept allows none of the route's formats.
      content: *problem
    TooLarge:
      description: The body is past a limit.
      content: *problem
    Later:
      description: The service cannot take requests just now.
      headers:
        Retry-After:
          description: The seconds to wait.
          required: true
          schema: {type: integer}
      content: *problem
  schemas:
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string, format: uri-reference}
        title: {type: string}
        status: {type: integer, minimum: 400, maximum: 599}
        detail:
          description: The cause and the remedy.
          type: string
          minLength: 1
    ProfileList:
      type: object
      required: [profiles]
      properties:
        profiles:
          type: array
          items: {$ref: "#/components/schemas/Pin"}
