import { checkBillingProject } from '../access.js';
import { ApiError, type Call, type Reply } from '../http.js';
import { bucketRoutes } from './buckets.js';
import { cacheRoutes } from './caches.js';
import { folderRoutes } from './folders.js';
import { managedFolderRoutes } from './managed-folders.js';
import { objectRoutes } from './objects.js';
import { otherServiceRoutes } from './other-services.js';
import { projectRoutes } from './projects.js';
import { serviceAccountRoutes } from './service-accounts.js';
import { uploadRoutes } from './uploads.js';

const ROUTES = [
  ...bucketRoutes,
  ...cacheRoutes,
  ...managedFolderRoutes,
  ...folderRoutes,
  ...uploadRoutes,
  ...otherServiceRoutes,
  ...projectRoutes,
  ...serviceAccountRoutes,
  ...objectRoutes,
];

export function dispatch(call: Call, method: string, encodedPath: string): Reply {
  try {
    checkBillingProject(call);
    for (const [routeMethod, pattern, handler] of ROUTES) {
      const match = routeMethod === method && pattern.exec(encodedPath);
      if (match) return handler(call, ...match.slice(1).map(decodeURIComponent));
    }
    // Clients would read a 404 as "deleted", and would retry a 5xx.
    throw new ApiError(400, `The stand-in does not implement ${method} ${encodedPath}.`);
  } catch (error) {
    if (error instanceof ApiError) return error.toReply();
    return new ApiError(
      400,
      `The stand-in could not handle this: ${(error as Error).stack}`,
    ).toReply();
  }
}
