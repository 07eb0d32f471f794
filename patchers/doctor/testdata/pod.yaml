# One item of a dump, at a usual size. The benchmark fills in the @words@.
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cni.projectcalico.org/containerID: 6f1c0d8e5b7a4c39a2d1e0f98b7c6a5d4e3f2a1b0c9d8e7f6a5b4c3d2e1f0a9b
      cni.projectcalico.org/podIP: 10.42.7.19/32
    creationTimestamp: "2026-03-01T10:00:00Z"
    generateName: @app@-7c9d6b5f4-
    labels:
      app.kubernetes.io/instance: @app@
      app.kubernetes.io/name: web
      pod-template-hash: 7c9d6b5f4
    name: @app@-7c9d6b5f4-@id@
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: @app@-7c9d6b5f4
      uid: 0b5e1c52-8a5d-4a4e-9d0b-3f6f3a1f7c11
    resourceVersion: "48210377"
    uid: 9d2f7a40-1c3b-4e55-8f6a-7b8c9d0e1f22
  spec:
    containers:
    - args:
      - --listen=:8080
      - --log-level=info
      env:
      - name: POD_NAMESPACE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.namespace
      image: shop/web:1.42.0
      imagePullPolicy: IfNotPresent
      name: web
      ports:
      - containerPort: 8080
        name: http
        protocol: TCP
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /readyz
          port: http
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 1
      resources:
        limits:
          memory: 256Mi
        requests:
          cpu: 100m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-x7k2p
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: @node@
    nodeSelector:
      pool: @pool@
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-x7k2p
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-03-01T10:00:07Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-03-01T10:00:00Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5e6f708192a3b4c5d6e7f809
      image: shop/web:1.42.0
      lastState: {}
      name: web
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-03-01T10:00:03Z"
    hostIP: 10.0.3.14
    phase: Running
    podIP: 10.42.7.19
    qosClass: Burstable
    startTime: "2026-03-01T10:00:00Z"
