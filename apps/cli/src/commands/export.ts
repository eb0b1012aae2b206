import { Refusal } from '@handback/contracts';
import { exportSession } from '@handback/scenarios';
import { withRuntime } from '../connect';
import { UsageError } from '../usage-error';

export async function exportTest(
  projectId: string,
  sessionId: string,
  { data }: { data: string },
): Promise<void> {
  const yaml = await withRuntime(data, (runtime) =>
    exportSession(runtime, { projectId, sessionId }).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new UsageError(
        `The project ${projectId} has no session ${sessionId}. Give this command the server's environment, or its --data.`,
      );
    }),
  );
  process.stdout.write(yaml);
}
