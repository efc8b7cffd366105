import { addEnqueueCommand } from '../commands/enqueue.ts';
import { runImage } from './run-image.ts';

await runImage('enqueue', addEnqueueCommand);
