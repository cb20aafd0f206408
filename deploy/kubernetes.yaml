# Workers and the search page, for a cluster that runs elsewhere. docs/how-to/production.md has the steps.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: swkeys-worker
  labels: &worker
    app.kubernetes.io/name: swkeys
    app.kubernetes.io/component: worker
spec:
  # With no SWKEYS_BROKER in the secret, further replicas only stand by.
  replicas: 1
  # Workers of two releases don't share work, so the old ones go first. No change is missed meanwhile.
  strategy:
    type: Recreate
  selector:
    matchLabels: *worker
  template:
    metadata:
      labels: *worker
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9108"
    spec:
      automountServiceAccountToken: false
      # A service named swkeys would otherwise set variables that begin with SWKEYS_.
      enableServiceLinks: false
      # The pause process then reaps the children of a process that was killed.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: swkeys
          args: [worker, --concurrency, "2", --log-format, json, --metrics-host, 0.0.0.0, --metrics-port, "9108"]
          envFrom:
            - secretRef:
                name: swkeys
          ports:
            - name: http
              containerPort: 9108
          startupProbe:
            httpGet: &health
              path: /health
              port: http
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: *health
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: swkeys-page
  labels: &page
    app.kubernetes.io/name: swkeys
    app.kubernetes.io/component: page
spec:
  replicas: 1
  selector:
    matchLabels: *page
  template:
    metadata:
      labels: *page
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: page
          image: swkeys
          args: [serve, --host, 0.0.0.0, --port, "8000", --allow-host, swkeys-page]
          envFrom:
            - secretRef:
                name: swkeys
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            httpGet: &health
              path: /health
              port: http
          livenessProbe:
            httpGet: *health
            initialDelaySeconds: 30
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
---
# The page has no sign-in, and shows what the secret's user may read. So only pods with the label
# swkeys-client=true may reach it, such as a proxy that signs readers in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: swkeys-page
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: swkeys
      app.kubernetes.io/component: page
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              swkeys-client: "true"
---
apiVersion: v1
kind: Service
metadata:
  name: swkeys-page
spec:
  selector:
    app.kubernetes.io/name: swkeys
    app.kubernetes.io/component: page
  ports:
    - name: http
      port: 80
      targetPort: http
