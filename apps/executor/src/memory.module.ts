import { RunsDue } from '@handback/contracts';
import { dueQueue, Runner } from '@handback/runner';
import { MEMORY, memoryRun, type Batch, type StoredMemory } from '@handback/runtime';
import { parseWith, runnerOf } from '@handback/service';
import { Controller, Inject, Module } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';

@Controller()
class MemoryController {
  constructor(@Inject(Runner) private readonly owners: Runner<StoredMemory, Batch>) {}

  @EventPattern<string>(dueQueue(MEMORY))
  onDue(@Payload(parseWith(RunsDue)) { runIds }: RunsDue): Promise<void> {
    return this.owners.claim(runIds);
  }
}

/** Writes the memory of users and projects. */
@Module({ controllers: [MemoryController], providers: [runnerOf(memoryRun)] })
export class MemoryModule {}
