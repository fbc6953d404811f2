package gatewalk.probe;

import android.view.View;
import android.view.ViewGroup;
import android.widget.Adapter;
import android.widget.AdapterView;
import android.widget.BaseAdapter;
import java.util.List;

/** Puts finished rows into a list or a plain container. */
interface Rows {
    void show(List<View> rows);

    static Rows of(ViewGroup list) {
        if (list instanceof AdapterView<?>) {
            @SuppressWarnings("unchecked")
            AdapterView<Adapter> adapted = (AdapterView<Adapter>) list;
            return rows -> adapted.setAdapter(new Finished(rows));
        }
        if (Names.isA(list, "RecyclerView")) {
            return recycler(list);
        }
        return rows -> {
            list.removeAllViews();
            rows.forEach(list::addView);
        };
    }

    /** The class is loaded by name, since it is compiled only for apps that have the library. */
    private static Rows recycler(ViewGroup list) {
        try {
            return (Rows) Class.forName("gatewalk.probe.RecyclerRows").getDeclaredConstructor(ViewGroup.class)
                .newInstance(list);
        } catch (ReflectiveOperationException failure) {
            throw Refusal.of(failure, null);
        }
    }

    final class Finished extends BaseAdapter {
        private final List<View> rows;

        Finished(List<View> rows) {
            this.rows = rows;
        }

        @Override
        public int getCount() {
            return rows.size();
        }

        @Override
        public Object getItem(int position) {
            return position;
        }

        @Override
        public long getItemId(int position) {
            return position;
        }

        @Override
        public int getItemViewType(int position) {
            return IGNORE_ITEM_VIEW_TYPE;
        }

        @Override
        public View getView(int position, View spare, ViewGroup parent) {
            return rows.get(position);
        }
    }
}
